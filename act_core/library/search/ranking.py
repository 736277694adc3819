"""Rank the library by the words that each sound has, and by what its audio is like."""

import math
from collections.abc import Sequence

import numpy as np

from act_core.errors import ModelError
from act_core.library.records import Records
from act_core.library.search.clap_index import ClapIndex
from act_core.library.search.example import Example
from act_core.library.search.hits import GOOD_FIT, Hits
from act_core.library.search.query import Node, Term, all_of, required_parts, wanted_terms
from act_core.library.search.ranks import join_by_rank
from act_core.library.search.sql import Sql, match_of, select_ids, select_matches
from act_core.library.search.vectors import Ids, Mask, VectorIndex, best_first
from act_core.library.search.vocabulary import Reading, Vocabulary, Word
from act_core.meaning.head import builtin_head
from act_core.meaning.models import sentence_encoder
from act_core.meaning.sentences import SentenceEncoder, Vectors
from act_core.timeline import FUNCTION_WORDS

# What a word is worth, by where it is found. A caption mostly repeats what the audio's fit says.
# These numbers were chosen on sources that were held out of the corpus's training split.
WRITTEN = "{name folders metadata catalogue speech}"
HEARD = "{caption tags attributes technical category}"
HINTED = "{heard explanation}"
WORTH = {WRITTEN: 1.0, HEARD: 0.25, HINTED: 0.15}
EDITED_WORTH = 1.0  # of a word in a caption or tags that a person has edited or reviewed
AGREEMENT = 0.15  # the share that a word's other places add to its best

MAX_WORDS = 16  # the rest of a longer query counts only towards its meaning
MIN_COVERAGE = 0.3  # the share of the query that a sound must have, unless its audio fits
MIN_FIT = 0.15
MAX_HEARD = 100  # sounds that are listed for their audio alone
FAINT_RANKS = 20  # further down, a sound needs words or a good fit
VARIED = 100  # the best sounds, among which takes of one sound are spread out
VARIETY = 0.3


class Ranker:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.vectors = VectorIndex(records.database)
        self._vocabulary = Vocabulary(records.database)
        self._clap = ClapIndex(records)

    def rank(self, node: Node) -> Hits:
        """Plain words choose the sounds that fit them well enough. Every other part must hold exactly."""
        self._vocabulary.refresh()
        encoder, problem = None, ""
        try:
            encoder = sentence_encoder()
        except ModelError as error:
            problem = str(error)
        parts = required_parts(node)
        plain = [part for part in parts if isinstance(part, Term) and part.is_plain]
        exact = all_of([part for part in parts if part not in plain])
        allowed = self.vectors.listed
        if exact:
            allowed = allowed & self.vectors.mask_of(select_ids(exact))

        words, sentence = self._read(plain, encoder)
        loose_score, coverage = self._word_score(words)
        exact_terms = list(wanted_terms(exact))[:MAX_WORDS]
        exact_words = [Word(term.text.rstrip("*"), (Reading(match_of(term), 1),)) for term in exact_terms]
        sentence = " ".join([*(word.meant for word in exact_words), sentence]).strip()
        fit = np.zeros(len(allowed), np.float32)
        if encoder and any(word.has_meaning for word in words + exact_words):
            fit = self.vectors.fit(builtin_head(), encoder.encode([sentence])[0])
        heard = best_first(fit, allowed & (fit >= MIN_FIT), MAX_HEARD).tolist()

        is_hit = allowed
        if plain:
            is_hit = allowed & ((coverage >= MIN_COVERAGE) | self.vectors.mask_of(heard))
        word_score = loose_score + self._word_score(exact_words)[0]
        ranked = self._varied(word_score + fit, word_score, is_hit)
        is_faint = (coverage < MIN_COVERAGE) & (fit < GOOD_FIT) & bool(plain)
        is_faint[ranked[:FAINT_RANKS]] = False
        ids = ranked[~is_faint[ranked]].tolist()
        try:
            by_clap = self._clap.rank(sentence, allowed, MAX_HEARD)
        except ModelError as error:
            by_clap, problem = [], str(error)
        if by_clap:
            ids = join_by_rank(ids, by_clap)
        fits = {sound: float(fit[sound]) for sound in heard}
        matches = [" OR ".join(reading.match for reading in word.readings) for word in words + exact_words]
        return Hits(
            self._records, ids, matches, sentence, fits | dict.fromkeys(by_clap, GOOD_FIT), problem=problem
        )

    def rank_by_sound(self, example: Example, count: int, among: Sql | None) -> Hits:
        allowed = self.vectors.mask_of(among) if among else self.vectors.listed
        itself = [] if example.sound is None else [example.sound]
        cosines = self.vectors.similarity(example)
        ids = best_first(cosines, allowed & ~np.isnan(cosines) & ~self.vectors.mask_of(itself), count)
        similarities = dict.fromkeys(itself, 1.0) | dict(
            zip(ids.tolist(), cosines[ids].tolist(), strict=True)
        )
        not_compared = np.count_nonzero(allowed & self.vectors.made_by_others(example.encoder))
        return Hits(
            self._records, list(similarities), similarities=similarities, not_compared=int(not_compared)
        )

    def _read(self, terms: Sequence[Term], encoder: SentenceEncoder | None) -> tuple[list[Word], str]:
        """The words to look for, and the sentence that all the terms make."""
        typed = [word for term in terms for word in term.words]
        unfinished = typed[-1] if terms and terms[-1].prefix else None
        telling = [word for word in typed if word not in FUNCTION_WORDS] or typed
        words = {
            word: self._vocabulary.read(word, is_unfinished=word == unfinished, encoder=encoder)
            for word in list(dict.fromkeys(telling))[:MAX_WORDS]
        }
        return list(words.values()), " ".join(words[word].meant if word in words else word for word in typed)

    def _word_score(self, words: Sequence[Word]) -> tuple[Vectors, Vectors]:
        """About 1 for a name with every word, and the share of the words that are found."""
        listed = self.vectors.listed
        total = np.zeros(len(listed), np.float32)
        coverage = np.zeros_like(total)
        weights = 0.0
        for word in words:
            score = self._score_of(word) * listed
            if found := np.count_nonzero(score):  # a word that no sound has is left to the meaning
                weight = math.log(2 + listed.sum() / found)  # a rare word counts for more
                total += weight * score
                coverage += np.float32(weight) * (score > 0)
                weights += weight
        return total / np.float32(weights or 1), coverage / np.float32(weights or 1)

    def _score_of(self, word: Word) -> Vectors:
        checked = self.vectors.checked
        by_place = np.zeros((len(WORTH), len(checked)), np.float32)
        for scores, (columns, worth) in zip(by_place, WORTH.items(), strict=True):
            for reading in word.readings:
                found = self.vectors.mask_of(select_matches(f"{columns} : ({reading.match})"))
                np.maximum(scores, found * np.float32(reading.worth), out=scores)
            scores *= np.where(checked, EDITED_WORTH, worth) if columns == HEARD else worth
        score: Vectors = (1 - AGREEMENT) * by_place.max(axis=0) + AGREEMENT * by_place.sum(axis=0)
        return score

    def _varied(self, scores: Vectors, word_scores: Vectors, among: Mask) -> Ids:
        """Best first, by maximal marginal relevance: ten takes of one guess would waste the first screen."""
        ids = best_first(scores, among, len(among))
        best = ids[:VARIED]
        left = scores[best]
        # A sound that is named for the query is no guess, so its takes stay together.
        doubt = (1 - word_scores[best]).clip(0)
        likeness = np.nan_to_num(self.vectors.cosines(best, best)).clip(0) ** 2
        repeats = np.zeros(len(best), np.float32)
        order = []
        for _ in best:
            order.append(chosen := np.argmax(left - VARIETY * doubt * repeats))
            left[chosen] = -np.inf
            repeats = np.maximum(repeats, likeness[chosen])
        ids[:VARIED] = best[order]
        return ids
