import json

from fake_library import PitchCaptioner, named

from act_core.timeline import Tag


def timeline_after(library, name, **edit):
    sound = named(library, name).id
    library.edits.edit([sound], **edit)
    return library.timeline(sound)


def labels(things):
    return [thing.label for thing in things]


def test_an_added_tag_has_its_class_id_and_a_score_of_one(library):
    timeline = timeline_after(library, "dog.wav", add_tags=["Rain", "Reel 7"])
    assert timeline.tags == (
        Tag("Rain", "/m/06mb1", 1),
        Tag("Reel 7", "user:Reel 7", 1),
        Tag("Bark", "", 0.9),
    )


def test_a_weak_tag_that_a_person_adds_scores_one(library):
    [wind] = timeline_after(library, "dog.wav", tags=["Wind"]).tags
    assert wind.score == 1


def test_a_removed_tag_goes_with_its_events(library):
    timeline = timeline_after(library, "storm.wav", remove_tags=["siren"])
    assert labels(timeline.tags) == ["Rain"]
    assert timeline.events == ()


def test_a_kept_tag_that_was_only_an_event_has_that_events_score(library):
    timeline = timeline_after(library, "storm.wav", remove_tags=["Rain"])
    assert [tag.score for tag in timeline.tags] == [0.9]
    assert labels(timeline.events) == ["Siren"]


def test_accepting_keeps_the_models_weak_tags(library):
    assert labels(timeline_after(library, "dog.wav", reviewed=True).tags) == ["Bark", "Wind"]


def test_edited_tags_outlast_another_model_and_go_with_undo(library):
    timeline_after(library, "dog.wav", tags=["Owl"])
    library.caption(PitchCaptioner("newer"), again=True)
    sound = named(library, "dog.wav").id
    assert labels(library.timeline(sound).tags) == ["Owl"]
    library.edits.undo()
    assert labels(library.timeline(sound).tags) == ["Bark", "Wind"]


def test_the_json_export_has_the_edited_tags(library):
    timeline_after(library, "dog.wav", tags=["Rex"])
    [line] = library.exports.render(library.ids("rex"), "json")
    assert json.loads(line)["tags"] == [{"label": "Rex", "mid": "user:Rex", "score": 1}]
    assert json.loads(line)["keywords"] == ["Rex"]
