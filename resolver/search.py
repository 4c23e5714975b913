"""Widens the search for candidates, step by step, until the best one explains the query."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from resolver.anchors import find_anchors
from resolver.candidates import Candidate, CandidateMaker, best_first
from resolver.clues import Clues
from resolver.phrases import MAX_LOOSE_PHRASES, loose_phrases, partial_phrases, tagged_phrases
from resolver.query import Query
from resolver.scope import UNFILTERED
from resolver.store.gazetteer import Gazetteer
from resolver.store.near_names import MAX_EDITS
from resolver.typos import respelt_phrases

_MOST_TO_REREAD = 150
# A large city scores about 7 on its name alone, and less where the text points elsewhere.
_OUT_OF_REACH = 8.0
_FIRM_SUPPORT = ("anchor", "in_region", "in_county", "in_country")
_MISFITS = frozenset({"context_only", "outside_region", "outside_country", "away_from_postcode"})


def find_candidates(
    queries: Sequence[Query], gazetteer: Gazetteer, weights: Mapping[str, float]
) -> list[list[Candidate]]:
    """Each query's, best first. A step runs for all the queries before the next, which keeps its code in cache."""
    all_clues = _tagged_clues(queries, gazetteer, weights)
    # Most addresses name a town that their postcode or region confirms. Then no other candidate needs a score.
    backed = [_backed_towns(clues, weights) for clues in all_clues]
    return [
        own if _is_beyond_doubt(own, weights) else _widened(clues, own, weights)
        for clues, own in zip(all_clues, backed, strict=True)
    ]


def _widened(clues: Clues, backed: list[Candidate], weights: Mapping[str, float]) -> list[Candidate]:
    """The steps: smaller namesakes, parts of names, looser phrases, typos, and the parser's other readings."""
    query = clues.query
    if clues.add_smaller_namesakes() and _is_beyond_doubt(backed := _backed_towns(clues, weights), weights):
        return backed
    if len(query.spans) == 1 or (backed and _fits(backed[0])):
        found = CandidateMaker(clues, weights).candidates()
        if found and _fits(found[0]) and _is_backed(found[0]):
            return found

    partial = partial_phrases(query)
    has_more = clues.add(partial) | clues.add_shortened_towns()
    if has_more and _is_beyond_doubt(backed := _backed_towns(clues, weights), weights):
        return backed
    clues.add(loose_phrases(query, MAX_LOOSE_PHRASES - len(partial)))
    clues.add_smaller_namesakes()
    found = CandidateMaker(clues, weights).candidates()
    if clues.is_full or (found and _fits(found[0])):
        return found
    # A search with two edits reads ten times as many names as one with one.
    for edits in range(1, MAX_EDITS + 1):
        if clues.add(respelt_phrases(clues, edits)):
            clues.add_smaller_namesakes()
            found = CandidateMaker(clues, weights).candidates()
            if found and found[0].phrase and found[0].phrase.edits and _explains(found[0]):
                break
    for spans, log_odds in query.other_readings():
        if len(found) > _MOST_TO_REREAD:
            break
        [reread] = _tagged_clues([replace(query, spans=spans)], clues.gazetteer, weights)
        reread.add_smaller_namesakes()
        found += CandidateMaker(reread, weights, {"other_reading": 1, "reading_odds": log_odds}).candidates()
    return best_first(found)


def _tagged_clues(queries: Sequence[Query], gazetteer: Gazetteer, weights: Mapping[str, float]) -> list[Clues]:
    anchors = find_anchors(queries, gazetteer)
    all_clues = [
        Clues(query, gazetteer, own, weights["anchor"] != 0) for query, own in zip(queries, anchors, strict=True)
    ]
    all_phrases = list(map(tagged_phrases, queries))
    gazetteer.fetch_names([phrase.key for phrases in all_phrases for phrase in phrases])
    for clues, phrases in zip(all_clues, all_phrases, strict=True):
        clues.add(phrases)
    return all_clues


def _backed_towns(clues: Clues, weights: Mapping[str, float]) -> list[Candidate]:
    return CandidateMaker(clues, weights).backed_towns() if clues.anchors or clues.areas else []


def _is_beyond_doubt(backed: list[Candidate], weights: Mapping[str, float]) -> bool:
    """Whether the best is out of the reach of any place that nothing in the text backs."""
    if not backed:
        return False
    best, query = backed[0], backed[0].query
    # A filter may want a place that could not win.
    if query.wants_rivals or query.scope is not UNFILTERED:
        return False
    reach = _OUT_OF_REACH + weights["focus"] * bool(query.focus) + weights["country_hint"] * bool(query.country_hint)
    return best.score >= reach and _has_firm_support(best) and _fits(best)


def _has_firm_support(best: Candidate) -> bool:
    return 1 in map(best.terms.get, _FIRM_SUPPORT)


def _explains(best: Candidate) -> bool:
    """Whether a candidate is likelier than none, with nothing in the text against it."""
    return best.score >= 0 and _MISFITS.isdisjoint(best.terms)


def _fits(best: Candidate) -> bool:
    """Whether a candidate is the finest place that the text names, as written, and explains the text."""
    if best.phrase is None or not _explains(best):
        return False
    return not best.phrase.is_doubtful or "served_by_postcode" in best.terms


def _is_backed(best: Candidate) -> bool:
    """Whether the rest of the text, if there is any, confirms a named candidate."""
    text = best.query.text
    is_whole_text = best.phrase is not None and not (text[: best.phrase.start] + text[best.phrase.end :]).strip()
    return is_whole_text or _has_firm_support(best)
