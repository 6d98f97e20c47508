"""The words round a name or a verb, as the learned models see them."""

from kg.extract.story.words import Name, Prose

_GRAMMAR = frozenset(
    ("Preposition", "ClauseOpener", "Be", "Not", "Pronoun", "Article", "NewSubject", "NameEnd", "Without")
)


def round_name(prose: Prose, name: Name) -> list[str]:
    start = prose.skip_back((0, name.start), "Determiner")
    end = prose.skip((name.end, len(prose.words)), "Quotation")
    seen = [*seen_at(prose, start - 1, "before"), *seen_at(prose, start - 2, "further")]
    seen += [*seen_at(prose, end, "after"), *seen_at(prose, end + 1, "later")]
    return [*seen, f"determiner={prose.words[start]}"] if start < name.start else seen


def seen_at(prose: Prose, token: int, place: str) -> list[str]:
    """The word, its kind and its lists, each marked with the place."""
    if not 0 <= token < len(prose.words):
        return [f"{place} edge"]
    lists = map(f"{place} in ".__add__, prose.lists_at(token))
    return [f"{place}={prose.words[token]}", f"{place} is {kind_of(prose, token)}", *lists]


def kind_of(prose: Prose, token: int) -> str:
    """A word of grammar stands for itself, and any other for its form."""
    word, lists = prose.words[token], prose.lists_at(token)
    if token in prose.code or prose.names_in((token, token + 1)):
        return "<name>"
    if not word[0].isalnum() or not _GRAMMAR.isdisjoint(lists):
        return word
    if not word.isascii():
        return "<han>"
    if prose.is_past(token):
        return "<past>"
    if prose.is_gerund(token):
        return "<ing>"
    if "Part" in lists:
        return "<part>"
    return "<s>" if prose.is_third_person(token) else "<adverb>" if "Adverb" in lists else "<word>"
