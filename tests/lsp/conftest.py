import pytest

from tests.lsp.editor import Editor
from tests.repo import numbered


@pytest.fixture
async def start(repo):
    """Starts a server, with an editor in front of it."""
    editors = []

    async def start(**options):
        editors.append(Editor(repo))
        return await editors[-1].start(**options)

    yield start
    for editor in editors:
        await editor.stop()


@pytest.fixture
def changed(repo):
    """a.py has two hunks, on lines 3 and 12."""
    repo.commit({"a.py": numbered(20), "b.py": numbered(5)})
    repo.write("a.py", numbered(20, l3="third", l12="twelfth"))
    return repo


@pytest.fixture
async def editor(changed, start):
    editor = await start()
    editor.open("a.py")
    return editor
