"""Join lines into text, mending the words that line ends and ligatures broke."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from paperkit.structure.model import CJK, HAS_CJK, Line

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"(\w[\w-]{0,40})[-‐\xad]$")
_REST_OF_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile(f"[{CJK}]")
_OPEN_LINK = re.compile(r"(?:https?:|www\.|doi\.org|\b10\.\d{4,9}/)\S*$")
_REST_OF_LINK = re.compile(r"[a-z\d/~_.-]\S*[/.\d_]\w|[a-z\d/]\S*[.,]?$")
_PREFIXES = frozenset(["non", "self", "well", "cross", "quasi", "half"])
_CONJUNCTIONS = ("and ", "or ", "und ", "oder ")
_SUFFIXES = re.compile(r"ing|ers?|ed|ly|able|ments?|ness|less|ages?|ally|ions?|ships?|[a-z]{1,2}")

_LIGATURES = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
)
# Some producers give a Chinese character the code of the radical that looks the same.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)} | {
    ord(radical): character
    for radical, character in zip(
        "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻬⻮⻰⻳",
        "民西见角贝车长门青韦页风飞食马骨鬼鱼鸟卤麦黄齐齿龙龟",
        strict=True,
    )
}
_NEEDS_MENDING = re.compile("[ﬀ-ﬆ\u2e80-\u2fd5\ue000-\uf8ff\U000f0000-\U0010ffff]")
_UNKNOWN = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_UNKNOWN_IN_WORD = re.compile("([a-zA-Z]{0,12})([\ue000-\uf8ff])([a-z]{0,12})")
_SIGN_BEFORE_LETTER = re.compile('[!"#$%](?<=[a-z].)[a-z]')
_SIGN_IN_WORD = re.compile(r'(?<![^\s(-])([A-Za-z]{0,11}[a-z])([!"#$%])([a-z]{1,12})')
_BESIDE_LETTERS = re.compile("[a-z]{2}[\ue000-\uf8ff]|[\ue000-\uf8ff][a-z]")
# Pieces of common words, by which a ligature that has no Unicode value is recognised.
_TELLTALES = {
    "fi": "first defin specifi signifi figur find field classifi identifi modifi final fix confi "
    "verifi benefi scientifi efficien sufficien difficul profil filter",
    "ff": "differ effect offer affect effort buffer suffer diffus",
    "ffi": "efficien sufficien difficul traffic offic affin",
    "fl": "flow influen reflect flexi conflict flat fluid fluct briefly float inflam fluor",
    "ffl": "offline shuffl",
    "Th": "The This There That Thus",
    "ft": "after often software shift",
    "ti": "ation ction ative",
}
_FULL_WIDTH_SIGN = re.compile("(?<=[0-9A-Za-z])[．－／＠＿：]+(?=[0-9A-Za-z])")
# Chinese journals set Latin signs so loosely that 2.1 seems to have a space in it.
_LOOSE_SIGN = re.compile(r"(?:(?<=[(\[])|(?<=(?<![\d.])\d\.)(?= \d)) | (?=[)\],])")
_SPACES = re.compile(r"\s{2,}|[^\S ]")


def mend_glyphs(lines: list[Line]) -> None:
    """Spell out ligatures and radicals. A glyph that stays unknown becomes U+FFFD."""
    _mend_signs(lines)
    faulty = [line for line in lines if _NEEDS_MENDING.search(line.text)]
    words = _UNKNOWN_IN_WORD.findall(" ".join(line.text for line in faulty))
    table = _LIGATURES | _guess_ligatures(words)

    for line in faulty:
        runs = []
        for index, run in enumerate(line.runs):
            # The same code can be a ligature in one font and a mathematical sign in another.
            around = "".join(one.text for one in line.runs[max(index - 1, 0) : index + 2])
            text = run.text.translate(table if _BESIDE_LETTERS.search(around) else _LIGATURES)
            runs.append(run._replace(text=_UNKNOWN.sub("\ufffd", text.translate(_RADICALS))))
        line.set_runs(runs)


def _mend_signs(lines: list[Line]) -> None:
    """Saving a PDF again can give a ligature the code of a sign, as in "di!erent"."""
    faulty = [line for line in lines if _SIGN_BEFORE_LETTER.search(line.text)]
    words = _SIGN_IN_WORD.findall(" ".join(line.text for line in faulty))
    if not (table := _guess_ligatures(words, least=3)):
        return

    def mend(word: re.Match[str]) -> str:
        return word[0].translate(table)

    for line in faulty:
        line.set_runs([run._replace(text=_SIGN_IN_WORD.sub(mend, run.text)) for run in line.runs])


def _guess_ligatures(words: list[tuple[str, str, str]], least: int = 1) -> dict[int, str]:
    """Each word comes as the letters before its doubtful glyph, the glyph and those after it."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for (before, glyph, after), count in Counter(words).items():
        for letters, pieces in _TELLTALES.items():
            word = "" if before and letters == "Th" else before + letters + after
            if any(piece in word and piece not in before + " " + after for piece in pieces.split()):
                votes[glyph][letters] += count
    winners = {glyph: tally.most_common(1)[0] for glyph, tally in votes.items()}
    return {ord(glyph): letters for glyph, (letters, count) in winners.items() if count >= least}


def tidy(text: str) -> str:
    """Plain spaces, no soft hyphens, and ordinary signs inside Latin words and numbers."""
    if text.isascii():
        return text
    text = _FULL_WIDTH_SIGN.sub(
        lambda signs: "".join(chr(ord(sign) - 0xFEE0) for sign in signs[0]), text
    )
    if HAS_CJK.search(text):
        text = _LOOSE_SIGN.sub("", text)
    return _SPACES.sub(" ", text.replace("\xad", ""))


class Speller:
    """Decides by the paper's own words whether a hyphen at the end of a line belongs there."""

    def __init__(self, lines: Iterable[str]) -> None:
        # The halves of broken words are no evidence, so they are taken out.
        text = "\n".join(lines).lower()
        pieces = text.replace("\xad\n", "-\n").split("-\n")
        whole = " ".join(piece.partition(" ")[2].rpartition(" ")[0] for piece in pieces[1:-1])
        ends = f"{pieces[0].rpartition(' ')[0]} {pieces[-1].partition(' ')[2]}"
        self._words = set(_WORD.findall(" ".join(set(f"{whole} {ends}".split()))))
        for compound in [word.split("-") for word in self._words if "-" in word]:
            self._words.update(map("-".join, pairwise(compound)), compound)

    def join(self, lines: Sequence[str]) -> str:
        pieces = list(lines[:1])
        for line in lines[1:]:
            pieces[-1] = self.prepare_to_join(pieces[-1], line)
            pieces.append(line)
        return tidy("".join(pieces))

    def prepare_to_join(self, text: str, following: str) -> str:
        """`text` with its hyphen taken off or a space put on, as `following` needs."""
        last = text[-1:]
        if last in "-‐\xad" and (broken := _BROKEN_WORD.search(text[-42:])):
            rest = _REST_OF_WORD.match(following)
            if not rest or _OPEN_LINK.search(text[-200:]):
                return text
            head = broken[1]
            if following.startswith(_CONJUNCTIONS) and (head + rest[0]).lower() not in self._words:
                return text + " "  # As in "pre- and post-test".
            in_compound = "-" in head or following.startswith("-", rest.end())
            whole = self._is_one_word(head.rpartition("-")[2], rest[0], in_compound)
            return text[:-1] if last == "\xad" or whole else text
        if last in "/._" and _OPEN_LINK.search(text[-200:]) and _REST_OF_LINK.match(following):
            return text
        if last in "–—" and text[-2:-1].isalnum():
            return text
        if _UNSPACED.match(last) or _UNSPACED.match(following):
            return text + " " if last.isalnum() and last.isascii() and following.isascii() else text
        return text + " "

    def _is_one_word(self, part: str, tail: str, in_compound: bool) -> bool:
        first, second = part.lower(), tail.lower()
        if not (part[-1:].isalpha() and tail[0].isalpha()):
            return False
        if f"{first}-{second}" in self._words and first + second not in self._words:
            return False
        if first + second in self._words or part in ("Mc", "Mac"):
            return True
        if tail[0].isupper() != (part.isupper() and len(part) > 1) or first in _PREFIXES:
            return False
        if in_compound or _SUFFIXES.fullmatch(second):
            return not in_compound
        return not (len(first) > 2 and first in self._words and second in self._words)
