"""The verbs by which a link or a form says that it acts, in the languages of aget's login check."""

import functools
import re
import unicodedata
from enum import Enum, auto
from typing import NamedTuple


class VerbKind(Enum):
    FINAL = auto()
    """An action that a mere request may carry out, and that is hard to undo."""
    FORM = auto()
    """An action whose link usually opens a form."""
    CHANGE = auto()
    """Any other change."""
    VAGUE = auto()
    """A word that names a page as often as an action."""


_VERBS = {
    VerbKind.FINAL: """
        delete del remove destroy trash purge erase wipe discard cancel revoke unsubscribe deactivate disable
        terminate uninstall unpublish unlink approve reject decline ban revert rollback undo
        löschen loeschen entfernen stornieren kündigen kuendigen abbestellen widerrufen deaktivieren
        supprimer effacer annuler résilier révoquer désabonner désinscrire désactiver
        eliminar borrar cancelar anular revocar desactivar desuscribirse
        excluir apagar remover deletar revogar desativar descadastrar
        elimina eliminare cancella rimuovi annulla revoca disattiva disiscriviti
        verwijder verwijderen annuleren opzeggen uitschrijven intrekken
        usuń skasuj anuluj wypisz
        radera avregistrera avprenumerera
        sil kaldır iptal
        удалить отменить отозвать отписаться отключить
        删除 刪除 移除 取消 撤销 退订 禁用 削除 解約 退会 キャンセル 삭제 취소 해지 탈퇴
    """,
    VerbKind.FORM: """
        edit create new add rename
        bearbeiten erstellen hinzufügen umbenennen
        modifier éditer créer ajouter renommer
        editar crear añadir agregar renombrar criar adicionar renomear
        modifica crea aggiungi rinomina
        bewerk bewerken toevoegen hernoemen
        edytuj dodaj utwórz
        redigera skapa
        düzenle ekle oluştur
        редактировать изменить править создать добавить переименовать
        编辑 編輯 新建 添加 重命名 編集 作成 追加 편집 수정 추가
    """,
    VerbKind.CHANGE: """
        lock unlock protect unprotect unwatch subscribe unfollow unstar unlike upvote downvote unblock unban
        unpin unarchive unassign mute unmute enable activate reactivate suspend restore reopen publish accept
        confirm dismiss toggle mark reset regenerate resend restart reboot shutdown kill impersonate duplicate
        move upload enroll disconnect
        sperren entsperren beobachten abonnieren aktivieren verschieben zurücksetzen
        verrouiller abonner activer déplacer
        bloquear desbloquear suscribirse activar ativar mover
        blocca sblocca iscriviti attiva sposta
        vergrendelen abonneren zablokuj obserwuj prenumerera kilitle
        заблокировать подписаться восстановить
        锁定 订阅 关注 ロック 購読 잠금 구독
    """,
    VerbKind.VAGUE: """
        watch follow star like vote flag block pin archive close start stop run retry sync send pay buy join
        leave merge copy clone fork update save submit apply assign resolve complete clear empty drop install
        refund reply
    """,
}
# On a form's button these carry something out too, although a link with such a word may only lead to a page.
_BUTTON_VERBS = """
    save create send buy pay checkout transfer logout signout
    speichern erstellen enregistrer créer guardar crear
"""
# In a search form these are no commands: a word of Spanish and Italian, and what is done to filters.
_IDLE_ON_BUTTONS = ("del", "reset", "toggle")
_LOOKS_UP = """
    search|query|keyword|filte?r|suche|recherch|busca|búsq|pesquis|ricerca|zoek|szuka|поиск|найти|検索|搜索|검색
    |(^|[ ])(find|look[ ]?up|sort|order[ ]?by|per[ ]page|cerca|sök|søk|søg)([ ]|$)
"""


class VerbPhrase(NamedTuple):
    """A few words that start or end with a verb."""

    verb: str
    kind: VerbKind
    is_bare: bool


MAX_PHRASE_WORDS = 3
MAX_PHRASE_CHARS = 60

_ACCENTS = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
# As in `deleteuser` or `bulkedit`, but not `editorial` or `news`.
_RUN_TOGETHER = re.compile(
    r"\b(?:(?:bulk|form|visual|do)(?=edit\b|delete\b)|(?:edit|create|new|add|delete|del|remove)"
    r"(?=(?:page|post|source|section|comment|item|entry|file|form|user|topic|article|record|account|all)\b))"
)
_TWO_WORD_VERBS = {"ta bort": "radera", "darse de baja": "desuscribirse", "opt out": "unsubscribe"}


def _folded(text: str) -> str:
    """Lower case and without accents, as addresses spell words."""
    text = text.lower()
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("ı", "i")


_KINDS = {verb: kind for kind, listed in _VERBS.items() for verb in _folded(listed).split()}
_COMMITTING = frozenset(_folded(_BUTTON_VERBS).split())
# Chinese and Japanese put no space between words.
_UNSPACED = [verb for verb in _KINDS if verb[0] >= "\u3040"]


def words(text: str) -> list[str]:
    text = _RUN_TOGETHER.sub(r"\g<0> ", _folded(_CAMEL_HUMP.sub(" ", text)))
    if not text.isascii():
        for verb in _UNSPACED:
            text = text.replace(verb, f" {verb} ")
    found = _WORD.findall(text)
    return [verb] if (verb := _TWO_WORD_VERBS.get(" ".join(found), "")) else found


def commits(label: str) -> bool:
    """Whether a form with this label changes something. "New search" and "Apply" do not."""
    said = (
        re.sub(r"\d+", " ", " ".join(words(label)))
        .replace("log out", "logout")
        .replace("sign out", "signout")
    )
    return any(
        _KINDS.get(word) in (VerbKind.FINAL, VerbKind.CHANGE) or word in _COMMITTING
        for word in said.split()
        if word not in _IDLE_ON_BUTTONS
    )


def looks_up(text: str) -> bool:
    said = re.sub(r"[\W\d_]+", " ", _CAMEL_HUMP.sub(" ", text)).lower()
    return bool(re.search(_LOOKS_UP, said, re.VERBOSE))


def phrase(text: str) -> VerbPhrase | None:
    return _phrase(text) if len(text) <= MAX_PHRASE_CHARS else None


# Folder names and link texts come again on every page.
@functools.lru_cache(4096)
def _phrase(text: str) -> VerbPhrase | None:
    if not 0 < len(found := words(text)) <= MAX_PHRASE_WORDS:
        return None
    ends = [word for word in (found[0], found[-1]) if word in _KINDS]
    # "Delete a branch" is a title, and Spanish and Italian have "del" in many a name.
    if not ends or found[1:2] in (["a"], ["an"]) or (ends == ["del"] and len(found) > 2):
        return None
    verb = next((word for word in ends if _KINDS[word] is VerbKind.FINAL), ends[0])
    return VerbPhrase(verb, _KINDS[verb], len(found) == 1)
