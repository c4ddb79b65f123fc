"""Joins a large initial, which stands beside several lines, to the word that it begins."""

from aget.documents.pdf.text import Phrase, phrase_of

MIN_SIZE = 2  # times the text's
MAX_GAP = 1.5  # ems of the text
MAX_INITIALS = 20  # More than this is a chart of letters.


def with_drop_caps(phrases: list[Phrase]) -> list[Phrase]:
    smallest = MIN_SIZE * min((phrase.size for phrase in phrases), default=0)
    initials = [
        phrase
        for phrase in phrases
        if (first := phrase.words[0]).size >= smallest and len(first.text) == 1 and first.text.isupper()
    ]
    for initial in initials[:MAX_INITIALS]:
        phrases = _joined(initial, phrases)
    return phrases


def _joined(initial: Phrase, phrases: list[Phrase]) -> list[Phrase]:
    letter, *rest = initial.words
    others = [phrase for phrase in phrases if phrase is not initial]
    others += [phrase_of(rest, initial.drawn)] if rest else []
    beside = [
        phrase
        for phrase in others
        if MIN_SIZE * phrase.size <= letter.size
        and -phrase.size < phrase.left - letter.right < MAX_GAP * phrase.size
        and -phrase.size / 2 < letter.baseline - phrase.baseline < 0.75 * letter.size
    ]
    if len(beside) < 2:
        return phrases
    top = min(beside, key=lambda phrase: phrase.baseline)
    word = top.words[0]
    if not (word.text[0].islower() or word.text.isupper()):
        return phrases
    joined = top._replace(words=[word._replace(text=letter.text + word.text), *top.words[1:]])
    return [joined if phrase is top else phrase for phrase in others]
