"""Prompts that set no task of their own: a greeting, assent, thanks, "commit and push"."""

from hitherto.english import terms

_WORDS = """
    yes yeah yep yup y ok okay k sure fine right correct agreed good great perfect nice cool awesome
    excellent lgtm no nope nah thanks thank thx ty cheers sorry please pls plz oh ah hmm hm well
    alright hi hello hey heya yo morning afternoon evening bye goodbye exit quit claude codex there
    go ahead on continue proceed carry keep going resume next do did does done try retry again apply
    looks sounds works like want option first second third one both all everything
    a an the it its s this that these those them and then so now just also too only for of to up
    with me us i you we let lets can could would is are am was were
    committed pushed change changes recent open make
    where what how stop stopped leave left off working doing last time status things stand from
    makes sense pick continue remind recap catch yesterday today back
    ja oui si sí gracias merci danke hola bonjour hallo ciao да привет 好 好的 继续 你好 谢谢 はい
"""
_GIT_WORDS = frozenset(("commit", "commits", "push", "ship", "stage", "create", "draft", "pr"))
WORDS = frozenset(_WORDS.split()) | _GIT_WORDS
_GIT_ORDERS = {
    (verb, then) for verb in ("commit", "push") for then in ("and", "then", "this", "it")
}
_PERMISSIONS = ("i allow you", "you may ", "you are allowed", "you have permission")


def is_follow_up(prompt: str) -> bool:
    """Length is no test: two words can be a task."""
    if len(prompt) > 200:
        return False
    words = terms.split(prompt.lower())
    if len(words) <= 12 and _is_one_off(prompt.lower(), words):
        return True
    return all(word in WORDS or len(word) == 1 or word.isdigit() for word in words)


def only_opens(prompt: str) -> bool:
    """Such as "hi" or "where were we?", unlike "how do I create a draft PR?"."""
    return is_follow_up(prompt) and _GIT_WORDS.isdisjoint(terms.split(prompt.lower()))


def _is_one_off(prompt: str, words: list[str]) -> bool:
    """An order to commit or push, or a permission, which must not reach another session."""
    opens_with_order = bool(_GIT_ORDERS & {tuple(words[:2]), tuple(words[1:3])})
    return opens_with_order or prompt.startswith(_PERMISSIONS)
