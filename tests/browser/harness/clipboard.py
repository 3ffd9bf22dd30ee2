"""A paste as the browser itself makes it, which is not like typing: an input drops its line breaks."""

COPY = """const [focused, box] = [document.activeElement, document.createElement("textarea")];
    box.value = arguments[0];
    document.body.append(box);
    box.select();
    window.endCopy = () => { box.remove(); focused.focus(); };"""


def _press(browser, key, command):
    for kind, commands in (("rawKeyDown", [command]), ("keyUp", [])):
        browser.devtools("Input.dispatchKeyEvent", type=kind, key=key, modifiers=2, commands=commands)


def paste(page, text, settles=True):
    """Into whatever has the focus."""
    page.browser.script(COPY, text)
    _press(page.browser, "c", "copy")
    page.browser.script("endCopy()")
    _press(page.browser, "v", "paste")
    if settles:
        page.settle()
