"""The named patterns and word lists in `data/`, each read and compiled on first use."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).with_name("data")

_EDGE = r"(?!\B\w)"
_LATIN_PHRASE = re.compile(r"[A-Za-z']{2} [A-Za-z']{1,20} [A-Za-z']{2}")
_PAIRS = (
    "İI ’' 記记 後后 從从 現现 開开 遠远 終终 請请 這这 個个 們们 規规 則则 習习 慣惯 約约 長长 對对 "
    "話话 會会 專专 項项 務务 寫写 碼码 測测 試试 註注 釋释 說说 講讲 問问 題题 嗎吗 麼么 為为 樣样 時时 "
    "無无 論论 統统 預预 設设 認认 憶忆 別别 許许 須须 應应 該该 準准 歡欢 幫帮 還还 來来 將将 續续 暫暂 "
    "僅仅 錯错 誤误 報报 戶户 頁页 鈕钮 點点 擊击 顯显 檔档 庫库 資资 數数 據据 體体 簡简 覆复 復复 見见 "
    "過过 遲迟 遺遗 謹谨 條条 幾几 裡里 給给 讓让 沒没 與与 難难 團团 隊队 決决 負负 責责 發发 師师 學学 "
    "經经 驗验 總总 結结 譯译 郵邮 內内 鑰钥 儲储 錄录 刪删 執执 確确 當当 變变 "
)
_SPACES = (0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000)
_PLAIN = {ord(pair[0]): pair[1] for pair in _PAIRS.split()} | dict.fromkeys(_SPACES, " ")


def has_cjk(text: str) -> bool:
    return not text.isascii() and any("\u3040" <= c <= "\u9fff" or "\uac00" <= c <= "\ud7af" for c in text)


def size(text: str) -> int:
    """Length in Latin letters' worth: a Chinese character says about as much as three."""
    return len(text.encode(errors="replace"))


@cache
def table(file: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{file}.toml").read_text(encoding="utf-8"))


@cache
def words(file: str, name: str) -> frozenset[str]:
    """A list under `[words]`."""
    return frozenset(table(file)["words"][name].split())


@cache
def _compiled(file: str, name: str, script: str) -> re.Pattern[str] | None:
    """Patterns under `en` match whole words only."""
    body = "|".join(table(file)[name].get(script, []))
    if not body:
        return None
    return re.compile(f"{_EDGE}(?:{body}){_EDGE}" if script == "en" else body)


def fold(text: str) -> str:
    """Lower case, plain spaces and apostrophes, and simplified Chinese, with every character in its place."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


@dataclass(frozen=True)
class Cue:
    """One table of a data file. Matches are on folded text; their positions hold for the original."""

    file: str
    name: str

    def search(self, text: str) -> re.Match[str] | None:
        folded = fold(text)
        scripts = ["any", "en"]
        if has_cjk(text):
            scripts = ["any", "zh", "en"] if _LATIN_PHRASE.search(text) else ["any", "zh"]
        for script in scripts:
            pattern = _compiled(self.file, self.name, script)
            if pattern and (match := pattern.search(folded)):
                return match
        return None

    def __call__(self, text: str) -> bool:
        return self.search(text) is not None

    def after(self, text: str) -> str:
        """What follows the match, or all of `text` without one."""
        match = self.search(text)
        return text[match.end() :] if match else text
