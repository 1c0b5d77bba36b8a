import html
import re

from tests.review.test_notebooks import code, markdown, notebook


def shown(page):
    """The lines of code, with their changed words between bars."""
    lines = (re.sub("</?mark>", "|", line) for line in re.findall("<code>(.*?)</code></div>", page))
    return [html.unescape(re.sub("<[^>]*>", "", line)) for line in lines]


def test_source_is_shown_as_code_unless_the_notebook_is_broken(repo, serve):
    repo.commit({"a.ipynb": notebook(code('x = 1\nplot("a b")'), markdown("# Title\nOld"))})
    repo.write("a.ipynb", notebook(code('x = 1\nplot("a c")'), markdown("# Title\nNew")))
    served = serve()
    source = {"x = 1", 'plot("a |b|")', 'plot("a |c|")'}
    assert source | {"# Title", "Old", "New"} <= set(shown(served.get("/part/file", path="a.ipynb")))
    assert source <= set(shown(served.get("/since", since="baseline")))
    repo.write("a.ipynb", repo.read("a.ipynb").replace('1\\n",', '1\\n"'))
    assert '    "x = 1\\n"' in [line.replace("|", "") for line in shown(served.get("/since", since="baseline"))]
