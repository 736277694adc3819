"""The classes of sound: their ids, names, ancestors and UCS categories.

Everything else refers to a class by its id, and asks an `Ontology` for the rest.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from act_resources import CLASS_TABLE, UCS_MAPPING, UCS_TABLE, read_rows

ClassId = str  # an AudioSet mid such as "/m/09x0r", or "user:<name>"


@dataclass(frozen=True)
class SoundClass:
    """The field names are those of a model's classes.json."""

    mid: ClassId
    label: str
    implies: tuple[ClassId, ...] = ()  # its ancestors: a bark implies a dog and an animal
    resembles: tuple[ClassId, ...] | None = None  # what a taught sound was taken for, if that is known
    cat_id: str | None = None  # the UCS category that a taught sound was given


@dataclass(frozen=True)
class Category:
    """A category of the Universal Category System (UCS)."""

    cat_id: str
    category: str
    sub_category: str


class Ontology:
    """A set of classes, in the order in which a model scores them."""

    def __init__(self, classes: Iterable[SoundClass]) -> None:
        self._classes: dict[ClassId, SoundClass] = {}
        for sound_class in classes:
            if sound_class.mid in self._classes:
                raise ValueError(f"two classes have the id {sound_class.mid}")
            self._classes[sound_class.mid] = sound_class
        self.ids = tuple(self._classes)
        self._kinds: dict[frozenset[ClassId], list[ClassId]] = {}  # every recording asks for the same few

    def __getitem__(self, class_id: ClassId) -> SoundClass:
        return self._classes[class_id]

    def __contains__(self, class_id: object) -> bool:
        return class_id in self._classes

    def __iter__(self) -> Iterator[SoundClass]:
        return iter(self._classes.values())

    def __len__(self) -> int:
        return len(self._classes)

    def name(self, class_id: ClassId) -> str:
        return self[class_id].label

    def ancestors(self, class_id: ClassId) -> list[ClassId]:
        return [ancestor for ancestor in self[class_id].implies if ancestor in self]

    def with_descendants(self, class_ids: Iterable[ClassId]) -> list[ClassId]:
        """Those of `class_ids` that are in this ontology, and every kind of them."""
        wanted = frozenset(class_ids)
        if wanted not in self._kinds:
            self._kinds[wanted] = [one.mid for one in self if not wanted.isdisjoint((one.mid, *one.implies))]
        return self._kinds[wanted].copy()

    def find(self, name: str) -> SoundClass | None:
        """The class with this id, this name, or this synonym in its name. Case is ignored."""
        return self._by_name.get(plain_name(name))

    def category(self, class_id: ClassId) -> Category | None:
        """The UCS category of a class, or else of its nearest ancestor that has one."""
        if own := self[class_id].cat_id:
            return find_category(own)
        nearest_first = sorted(self.ancestors(class_id), key=lambda one: -len(self[one].implies))
        for candidate in (class_id, *nearest_first):
            if category := _categories_by_class().get(candidate):
                return category
        return None

    @cached_property
    def _by_name(self) -> dict[str, SoundClass]:
        synonyms = [(plain_name(part), one) for one in self for part in one.label.split(",")]
        uses = Counter(synonym for synonym, _ in synonyms)
        unambiguous = {synonym: one for synonym, one in synonyms if uses[synonym] == 1}
        exact = {plain_name(key): one for one in self for key in (one.mid, one.label)}
        return unambiguous | exact


@cache
def audioset() -> Ontology:
    """AudioSet's 527 classes, in the order in which every published tagger scores them."""
    return Ontology(
        SoundClass(mid, label, tuple(ancestors.split(",")) if ancestors else ())
        for mid, label, ancestors in read_rows(CLASS_TABLE)
    )


def user_class(name: str) -> SoundClass:
    return SoundClass(f"user:{name}", name)


def find_category(cat_id: str) -> Category | None:
    """The UCS category with this CatID. Case is ignored."""
    return _categories_by_cat_id().get(cat_id.lower())


def plain_name(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


@cache
def _categories_by_cat_id() -> dict[str, Category]:
    categories = (Category(*row) for row in read_rows(UCS_TABLE))
    return {category.cat_id.lower(): category for category in categories}


@cache
def _categories_by_class() -> dict[ClassId, Category]:
    ids = {one.label: one.mid for one in audioset()}  # the table has names, so that people can edit it
    return {
        ids[name]: _categories_by_cat_id()[cat_id.lower()]
        for cat_id, names in read_rows(UCS_MAPPING)
        for name in names.split("|")
    }
