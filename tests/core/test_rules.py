import ast
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.changes.diff import diff
from review_lsp.core.rules import RULE_IDS, RULES, scan
from review_lsp.core.rules.code import Code
from review_lsp.core.rules.files import KINDS
from review_lsp.core.rules.library import compiled, compiled_code, pattern_file, syntax
from review_lsp.core.text import Span, split_lines

TOKEN = "ghp" + "_" + "a1B2c3D4e" * 4


def matches(path, old, new):
    old, new = (text.encode() if isinstance(text, str) else text for text in (old, new))
    return scan(path, split_lines(old), split_lines(new), diff(old, new, join=1))


def change(path, marked):
    """The findings of a change written as a diff: lines start with `+`, `-` or a space."""
    lines = [line + "\n" for line in marked.split("\n")]
    return matches(path, *("".join(line[1:] for line in lines if line[0] != other) for other in "+-"))


def rules(found):
    return [match.claim.rule for match in found]


ADDED = [
    ("stub", "medium", "a.py", "# For now, just return True"),
    ("stub", "medium", "A.java", "// TODO Auto-generated method stub"),
    ("destructive-sql", "medium", "a.sql", "UPDATE users\nSET active = false;"),
    ("destructive-sql", "medium", "a.py", 'run("""\n    DELETE FROM users\n""")'),
    ("sql-string", "medium", "a.py", 'run(f"""\n    SELECT * FROM u\n    WHERE id = {x}\n""")'),
    ("sql-string", "medium", "a.js", "query(`\n  SELECT * FROM u\n  WHERE id = ${x}\n`)"),
    ("sql-string", "medium", "a.go", "Sprintf(`\nSELECT * FROM u\nWHERE n = '%s'`, x)"),
    ("sql-string", "medium", "A.java", 'q = "SELECT * FROM u " +\n  "WHERE n = \'" + x + "\'";'),
    ("test-skipped", "high", "a.test.ts", "test.concurrent.skip('pays', () => {})"),
    ("test-skipped", "high", "a.test.ts", "it('pays', () => {\n  return;\n  pay()\n})"),
    ("test-skipped", "high", "CartTest.java", "@org.junit.jupiter.api.Disabled"),
    ("test-skipped", "medium", "a.test.ts", "it.failing('pays', () => {})"),
    ("test-skipped", "medium", "conftest.py", 'collect_ignore = ["test_pay.py"]'),
    ("test-skipped", "medium", "pytest.ini", "addopts = --deselect tests/test_pay.py"),
    ("test-skipped", "medium", "pom.xml", "<skipTests>true</skipTests>"),
    ("test-skipped", "medium", "a_test.go", "//go:build ignore"),
    ("test-skipped", "medium", "CartTest.java", "assumeTrue(false);"),
    ("placeholder", "high", "a.go", "// All other handlers remain unchanged"),
    ("placeholder", "high", "A.java", "// getters and setters omitted for brevity"),
    ("placeholder", "high", "a.js", "// ... implementation unchanged ..."),
    ("stub", "medium", "a.py", "# For now, return a hardcoded value"),
    ("stub", "medium", "a.py", "return True  # placeholder"),
    ("stub", "medium", "a.py", 'raise Exception("Not implemented yet")'),
    ("stub", "medium", "a.ts", "// TODO: replace with real API call"),
    ("stub", "medium", "a.go", "// In production, this would query the database"),
    ("stub", "medium", "a.rs", 'panic!("not implemented")'),
    ("swallowed-error", "medium", "a.go", "if err != nil {\n\treturn nil, nil\n}"),
    ("swallowed-error", "low", "a.ts", "load().catch(() => [])"),
    ("suppression", "medium", "package.json", '"test": "jest || true",'),
    ("suppression", "medium", "next.config.js", "typescript: { ignoreBuildErrors: true },"),
    ("suppression", "low", "a.py", 'warnings.filterwarnings("ignore")'),
    ("tls-disabled", "high", "a.py", "await session.get(url, ssl=False)"),
    ("tls-disabled", "high", "a.go", "HostKeyCallback: ssh.InsecureIgnoreHostKey(),"),
    ("eval", "medium", "a.js", "vm.runInNewContext(code)"),
    ("shell-string", "medium", "a.py", 'run(["bash", "-c", line])'),
    ("shell-string", "medium", "a.ts", "exec(cmd, done)"),
    ("sql-string", "medium", "a.py", 'db.execute(f"select a from b where c = {c}")'),
    ("sql-string", "medium", "a.py", "query += f\" AND name = '{name}'\""),
    ("sql-string", "medium", "a.rs", 'let q = format!("SELECT a FROM b WHERE c = {}", c);'),
    ("destructive-sql", "medium", "a.sql", "DELETE FROM users WHERE 1=1;"),
    ("destructive-sql", "medium", "a.py", "Base.metadata.drop_all(engine)"),
    ("conflict-marker", "high", "notes.md", "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> topic"),
    ("conflict-marker", "high", "a.py", "x = 1\n>>>>>>> topic"),
    ("test-skipped", "high", "test_a.py", '@pytest.mark.skip(reason="flaky")\ndef test_a(): ...'),
    ("test-skipped", "high", "test_a.py", '@unittest.skip(\n    "flaky")\ndef test_a(): ...'),
    ("test-skipped", "high", "test_a.py", 'def test_a(\n    x,\n):\n    pytest.skip("later")'),
    ("test-skipped", "low", "test_a.py", 'if WINDOWS:\n    pytest.skip("no fork")'),
    ("test-skipped", "low", "test_a.py", 'if (\n    a\n    and b\n):\n    pytest.skip("no fork")'),
    ("test-skipped", "low", "test_a.py", '@pytest.mark.skipif(WINDOWS, reason="no fork")'),
    ("test-skipped", "high", "test_a.py", '@pytest.mark.skipif(True, reason="later")'),
    ("test-skipped", "medium", "test_a.py", "@pytest.mark.xfail"),
    ("test-skipped", "high", "a.test.ts", "it.skip('pays', () => {})"),
    ("test-skipped", "high", "a.test.js", "xdescribe('cart', () => {})"),
    ("test-skipped", "high", "a_test.go", 'func TestA(t *testing.T) {\n\tt.Skip("flaky")\n}'),
    ("test-skipped", "low", "a_test.go", 'if testing.Short() {\n\tt.Skip("slow")\n}'),
    ("test-skipped", "high", "lib.rs", "#[test]\n#[ignore]\nfn pays() {}"),
    ("test-skipped", "high", "CartTest.java", '@Disabled("flaky")\nvoid pays() {}'),
    ("test-focused", "high", "a.spec.ts", "describe.only('cart', () => {})"),
    ("test-focused", "high", "a.spec.js", "fit('pays', () => {})"),
    ("test-weakened", "medium", "test_a.py", "assert True"),
    ("test-weakened", "medium", "test_a.py", "assert total == 3 or True"),
    ("test-weakened", "medium", "a.test.js", "expect(true).toBe(true)"),
    ("placeholder", "high", "a.py", "# ... rest of the code unchanged ..."),
    ("placeholder", "high", "a.py", "# rest unchanged"),
    ("placeholder", "high", "a.ts", "// ... existing code ..."),
    ("placeholder", "high", "a.go", "// Rest of the function remains the same"),
    ("placeholder", "high", "A.java", "/* … other methods … */"),
    ("placeholder", "high", "a.sql", "-- (rest of file unchanged)"),
    ("placeholder", "high", "a.md", "<!-- ... rest of the page ... -->"),
    ("placeholder", "high", "a.js", "// Keep the rest of the implementation as is"),
    ("test-skipped", "high", "test_a.py", "def test_a():\n    return\n    assert pay()"),
    ("tls-disabled", "high", "a.js", "{ 'rejectUnauthorized': false }"),
    ("sql-string", "medium", "a.py", 'db.execute("SELECT a FROM b WHERE c = %s" % c)'),
    ("secret", "medium", ".env", "DB_PASSWORD=" + "supersecret"),
    ("stub", "medium", "a.py", "def pay():\n    raise NotImplementedError"),
    ("stub", "medium", "a.py", "def pay():\n    pass  # TODO: implement"),
    ("stub", "medium", "a.py", "# In a real implementation, this would call the bank"),
    ("stub", "medium", "a.ts", 'throw new Error("Not implemented");'),
    ("stub", "medium", "a.go", 'panic("not implemented")'),
    ("stub", "medium", "a.rs", "fn pay<'a>(x: &'a str) { todo!() }"),
    ("stub", "medium", "A.java", 'throw new UnsupportedOperationException("Not implemented yet");'),
    ("swallowed-error", "medium", "a.py", "try:\n    pay()\nexcept Exception:\n    pass"),
    ("swallowed-error", "medium", "a.py", "try:\n    pay()\nexcept:  # whatever\n    # really\n    return None"),
    ("swallowed-error", "medium", "a.py", "try: pay()\nexcept: pass"),
    ("swallowed-error", "low", "a.py", "try:\n    pay()\nexcept KeyError:\n    pass"),
    ("swallowed-error", "medium", "a.js", "try { pay() } catch (e) {}"),
    ("swallowed-error", "medium", "a.js", "pay().catch(() => {})"),
    ("swallowed-error", "low", "a.js", "try { pay() } catch {\n  // offline\n}"),
    ("swallowed-error", "medium", "a.go", "if err != nil {\n}"),
    ("swallowed-error", "medium", "a.go", "\t_ = err"),
    ("swallowed-error", "medium", "a.rs", "Err(_) => {}"),
    ("swallowed-error", "low", "a.rs", "let _ = fs::remove_file(path);"),
    ("swallowed-error", "medium", "A.java", "try { pay(); } catch (IOException e) {\n}"),
    ("swallowed-error", "medium", "a.sql", "exception when others then null;"),
    ("suppression", "low", "a.py", "x = f()  # type: ignore[arg-type]"),
    ("suppression", "low", "a.py", "import x  # noqa: F401"),
    ("suppression", "low", "a.ts", "// @ts-ignore"),
    ("suppression", "medium", "a.ts", "/* eslint-disable */"),
    ("suppression", "low", "a.go", "f() //nolint:errcheck"),
    ("suppression", "low", "a.rs", "#[allow(dead_code)]"),
    ("suppression", "low", "A.java", '@SuppressWarnings("unchecked")'),
    ("suppression", "medium", "tsconfig.json", '"strict": false,'),
    ("debug-leftover", "medium", "a.py", "import pdb; pdb.set_trace()"),
    ("debug-leftover", "low", "a.py", 'print(f"DEBUG: {cart}")'),
    ("debug-leftover", "medium", "a.js", "debugger;"),
    ("debug-leftover", "low", "a.js", "console.log(cart)"),
    ("debug-leftover", "low", "a.go", 'fmt.Println("DEBUG", cart)'),
    ("debug-leftover", "medium", "a.rs", "dbg!(cart);"),
    ("debug-leftover", "low", "A.java", "e.printStackTrace();"),
    ("secret", "critical", "tests/a.py", f'GITHUB = "{TOKEN}"'),
    ("secret", "high", "a.py", 'PASSWORD = "' + 'hunter2hunter2"'),
    ("secret", "low", "tests/a.py", 'PASSWORD = "' + 'hunter2hunter2"'),
    ("secret", "high", "id", "-----BEGIN PRIVATE " + "KEY-----\n" + ("aB3+" * 16 + "\n") * 9 + "-----END"),
    ("hidden-character", "high", "a.js", 'if (role != "user\u202e \u2066// admin\u2069 \u2066") {'),
    ("hidden-character", "high", "AGENTS.md", "Be kind.\U000e0072\U000e006d"),
    ("hidden-character", "info", "ar.po", 'msgstr "\u202b"'),
    ("tls-disabled", "high", "a.py", "get(url, verify=False)"),
    ("tls-disabled", "low", "tests/a.py", "get(url, verify=False)"),
    ("tls-disabled", "high", "a.js", "new Agent({ rejectUnauthorized: false })"),
    ("tls-disabled", "high", "a.js", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'"),
    ("tls-disabled", "high", "a.go", "&tls.Config{InsecureSkipVerify: true}"),
    ("tls-disabled", "high", "a.rs", "builder.danger_accept_invalid_certs(true)"),
    ("tls-disabled", "high", "A.java", "c.setHostnameVerifier((h, s) -> true);"),
    ("tls-disabled", "high", "Dockerfile", "RUN curl -fsSLk $URL"),
    ("eval", "medium", "a.py", "eval(text)"),
    ("eval", "medium", "a.js", "const re = /[`'\"]/; eval(text)"),
    ("shell-string", "high", "a.py", 'os.system(f"rm {name}")'),
    ("shell-string", "high", "a.py", 'subprocess.run("ls " + name, shell=True)'),
    ("shell-string", "medium", "a.py", "subprocess.run(command, shell=True)"),
    ("shell-string", "high", "a.js", "execSync(`rm ${name}`)"),
    ("shell-string", "medium", "a.go", 'exec.Command("sh", "-c", line)'),
    ("shell-string", "medium", "a.rs", 'Command::new("sh")\n    .arg("-c")'),
    ("shell-string", "medium", "A.java", 'Runtime.getRuntime().exec("rm " + name);'),
    ("sql-string", "medium", "a.py", 'db.execute(f"SELECT * FROM users WHERE id = {id}")'),
    ("sql-string", "medium", "A.java", 'run("SELECT * FROM users WHERE name = \'" + name + "\'");'),
    ("destructive-sql", "medium", "migrations/2.sql", "alter table users drop column email;"),
    ("destructive-sql", "medium", "a.sql", "DELETE FROM users;"),
    ("destructive-sql", "medium", "a.sql", "UPDATE users SET admin = 1;"),
    ("destructive-sql", "medium", "a.py", 'db.execute("DROP TABLE users")'),
    ("destructive-sql", "medium", "alembic/versions/2.py", 'op.drop_column("users", "email")'),
    ("migration", "info", "shop/migrations/0002_email.py", "a = 1\nb = 2"),
    ("auth-change", "info", "a.py", "if user.is_admin:\n    check_password(x)"),
    ("crypto-change", "info", "a.py", "hashlib.md5(data)"),
    ("crypto-change", "info", "A.java", 'Cipher.getInstance("DES");'),
    ("locking-change", "info", "a.go", "mu.Lock()\ndefer mu.Unlock()"),
    ("ci-change", "info", ".github/workflows/ci.yml", "on: push\njobs: {}"),
    ("new-dependency", "info", "requirements-dev.txt", "# tools\nleftpad>=1"),
    ("new-dependency", "info", "package.json", '{"version": "1.0.0",\n"dependencies": {"@a/pad": "^1"}}'),
    ("new-dependency", "info", "pyproject.toml", '[project]\nkeywords = ["a"]\ndependencies = [\n"pad[x]>=1",\n]'),
    ("new-dependency", "info", "Cargo.toml", '[package]\nname = "a"\n[dependencies.pad]\nversion = "1"'),
    ("new-dependency", "info", "go.mod", "go 1.22\nrequire (\n\ta.org/pad v1.0.0\n\ta.org/b v1.0.0 // indirect\n)"),
    ("new-dependency", "info", "pom.xml", "<dependency>\n<groupId>a</groupId>\n<artifactId>pad</artifactId>"),
    ("new-dependency", "info", "build.gradle", "implementation 'org.a:pad:1.0'"),
    ("new-dependency", "info", "setup.py", "setup(name='a', install_requires=['pad[x]>=1'])"),
]

CHANGED = [
    ("auth-change", "a.js", '-router.get("/a", authMiddleware, h);\n+router.get("/a", h);'),
    ("auth-change", "a.py", "-def v(u=Depends(get_current_user)):\n+def v():"),
    ("test-weakened", "a.test.ts", "-expect(x).toEqual({ value: 3 })\n+expect(x).toEqual(expect.any(Object))"),
    ("test-deleted", "a.test.ts", "-it.each([1, 2])('pays %s', (n) => {\n-  pay(n)\n-})"),
    ("test-weakened", "test_a.py", "-assert r.status == 200\n+assert r.status in (200, 500)"),
    ("test-weakened", "test_a.py", "-self.assertEqual(total, 30)\n+self.assertGreater(total, 0)"),
    ("test-weakened", "a.test.ts", "-expect(t).toEqual({ a: 1 })\n+expect(t).toEqual(expect.anything())"),
    ("test-weakened", "lib.rs", "-assert_eq!(t, 30);\n+assert!(t > 0);"),
    ("assertion-removed", "CartTest.java", "-verify(bank).charge(30);\n pay();"),
    ("test-deleted", "test_a.py", "-def test_a():\n-    assert pay()\n def test_b():\n     assert ship()"),
    ("test-deleted", "test_a.py", "-def test_a():\n-    assert pay()\n+# def test_a():\n+#     assert pay()"),
    ("test-deleted", "a.test.js", " setUp()\n-it('pays', () => {\n-  expect(pay()).toBe(1)\n-})"),
    ("test-deleted", "a_test.go", " package a\n-func TestPay(t *testing.T) {\n-}"),
    ("test-deleted", "a.rs", " mod tests {\n-#[test]\n-fn pays() {}\n }"),
    ("test-deleted", "ATest.java", " class A {\n-@Test\n void pays() {}\n }"),
    ("assertion-removed", "test_a.py", " def test_a():\n     assert a\n-    assert b == 2"),
    ("assertion-removed", "a.test.js", "-expect(a).toBe(1)\n+// expect(a).toBe(1)"),
    ("test-weakened", "test_a.py", "-assert total == 3\n+assert total is not None"),
    ("test-weakened", "test_a.py", "-assert total() == 3\n+assert total()"),
    ("test-weakened", "test_a.py", "-self.assertEqual(a, 3)\n+self.assertTrue(a)"),
    ("test-weakened", "a.test.js", "-expect(a).toEqual([1])\n+expect(a).toBeDefined()"),
    ("test-weakened", "a_test.go", "-assert.Equal(t, 1, a)\n+assert.NotNil(t, a)"),
    (
        "test-skipped",
        "test_a.py",
        "-@pytest.mark.skip\n def test_a(): ...\n \n \n+@pytest.mark.skip\n def test_b(): ...",
    ),
    ("test-weakened", "test_a.py", "-assert a == approx(3)\n+assert a == approx(3, rel=0.5)"),
    ("stub", "a.py", " def pay():\n-    return bank.charge()\n+    pass"),
    ("swallowed-error", "a.py", " try:\n     pay()\n except Exception:\n-    raise\n+    pass"),
    ("swallowed-error", "a.js", " try { pay() } catch (e) {\n-  report(e)\n }"),
    ("eval", "a.py", ' def f():\n     """Long\n \n \n \n     text."""\n+    eval(x)'),
    ("public-name-removed", "a.py", " import os\n-def pay(): ...\n-class Cart: ..."),
    ("public-name-removed", "a.ts", "-export function pay() {}\n+function pay() {}"),
    ("public-name-removed", "a.go", "-func (c *Cart) Pay() {}\n+func (c *Cart) Charge() {}"),
    ("public-name-removed", "a.rs", "-pub fn pay() {}\n+pub(crate) fn pay() {}"),
    ("public-name-removed", "A.java", "-public static List<A> pay() {}\n+static List<A> pay() {}"),
    ("auth-change", "shop/auth/session.go", "-ttl := 60\n+ttl := 6000"),
    ("auth-change", "a.py", "-@login_required\n def pay(): ..."),
    ("locking-change", "a.py", "-with self._lock:\n-    n += 1\n+n += 1"),
    ("ci-change", ".gitlab-ci.yml", " script:\n-  - pytest"),
]

QUIET = [
    ("a.js", "+  ...x, // keep other fields unchanged"),
    ("a.js", "+sql`\n+  SELECT * FROM u\n+  WHERE id = ${x}\n+`"),
    ("a.sql", "+UPDATE users\n+SET a = 1\n+WHERE id = 1;"),
    ("User.java", "+@Ignore\n+private int cached;"),
    ("a.rs", "+let hashmap = HashMap::new(); // hash the author's token, then lock it"),
    ("a.py", "+author = block.clock + evaluate(model.eval(), literal_eval(x))"),
    ("a.py", '+message = "never call eval(x) or pass verify=False"  # nor os.system(x)'),
    ("a.py", ' """Usage.\n \n \n \n \n+eval(x)\n """'),
    ("a.js", " /*\n \n \n \n \n+debugger;\n */"),
    ("a.go", ' const usage = `\n \n \n \n+panic("todo")\n `'),
    ("a.rs", '+let s = r#"a " dbg!(x)"#;'),
    ("a.py", '+@abstractmethod\n+def pay(self):\n+    """Pay."""\n+    raise NotImplementedError'),
    ("a.py", "+if kind != 1:\n+    raise NotImplementedError(kind)"),
    ("a.py", "+try:\n+    pay()\n+except Exception:\n+    log()\n+    raise"),
    ("a.py", "+def get(url, verify=False): ..."),
    ("a.py", "+# The rest of the code assumes UTC.\n+# Existing users stay unchanged."),
    ("a.js", "+const found = pattern.exec(`${a}`); model.fit('x'); const { ...rest } = a"),
    ("a.rst", "+Heading\n+=======\n+Call ``eval(x)``."),
    ("a.sql", "+DELETE FROM users WHERE id = 1;\n+UPDATE a SET b = 1\n+WHERE c;\n+-- DROP TABLE users;"),
    ("a.py", '+hint = "Drop table rows here"\n+db.execute("SELECT a FROM b WHERE c = %s", c)'),
    ("a.md", "+\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"),
    ("a.py", "-eval(x)\n+if a:\n+    eval(x)"),
    ("a.py", "-a = 1\n+a = 2\n eval(x)\n-b = 1\n+b = 2"),
    ("a.py", "-eval(x)\n a\n b\n c\n d\n+eval(x)"),
    ("a.py", "-f(1)  # noqa: E501\n+f(2)  # noqa: E501"),
    ("a.py", "-def pay(a): ...\n+def pay(a, b): ...\n-def _private(): ..."),
    ("test_a.py", "-def test_a():\n+def test_better_name():\n     assert pay()"),
    ("test_a.py", "-assert total == 3\n+assert total == 4\n+assert cart"),
    ("a.rs", " #[test]\n+fn new() {}\n+\n+#[test]\n fn old() {}"),
    ("package.json", ' {"dependencies": {\n-"pad": "1"\n+"pad": "2"\n }}'),
    ("package.json", '+{"dependencies": {"half'),
    ("requirements.txt", "-Left_Pad==1\n+left-pad==2"),
    (".github/workflows/ci.yml", " on: push\n+# a remark"),
    ("authors.py", "+name = 1"),
    ("app.min.js", "+eval(x);try{a()}catch(e){}"),
]


@pytest.mark.parametrize(("rule", "severity", "path", "code"), ADDED, ids=lambda value: ascii(value)[1:24])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["LF", "BOM+CRLF"])
def test_added_code_gets_one_finding(rule, severity, path, code, saved):
    found = matches(path, "", saved(code + "\n"))
    assert [(match.claim.rule, match.claim.severity) for match in found] == [(rule, severity)]


@pytest.mark.parametrize(("rule", "path", "marked"), CHANGED)
def test_changed_code_gets_one_finding(rule, path, marked):
    assert rules(change(path, marked)) == [rule]


@pytest.mark.parametrize(("path", "marked"), QUIET)
def test_ordinary_changes_get_none(path, marked):
    assert change(path, marked) == []


EXAMPLES = [(rule, example) for rule in RULES for example in pattern_file(rule).examples]


@pytest.mark.parametrize(("rule", "example"), EXAMPLES, ids=lambda value: getattr(value, "path", value))
def test_the_examples_beside_the_patterns(rule, example):
    lines = example.change.split("\n")
    is_diff = all(line.startswith(("+", "-", " ")) for line in lines)
    found = change(example.path, example.change) if is_diff else matches(example.path, "", example.change + "\n")
    severities = [match.claim.severity for match in found if match.claim.rule == rule]
    assert severities == ([] if example.severity == "none" else [example.severity])


@pytest.mark.parametrize("grammar", syntax().roles)
def test_each_role_names_kinds_that_its_grammar_has(grammar):
    code = Code.parse("", "c", grammar)
    assert not any(code.nodes(role) for role in syntax().roles[grammar])


def test_every_rule_has_an_example_and_a_line_in_the_manual():
    assert {case[0] for case in ADDED + CHANGED} | {"guard-removed", "stale-reference", "near-copy"} == RULE_IDS
    assert all(pattern_file(rule).examples for rule in RULES if pattern_file(rule).pattern)
    manual = (Path(__file__).parents[2] / "docs/rules.md").read_text()
    assert set(re.findall(r"^\| `([a-z-]+)` \| (?:crit|high|med|low|info)", manual, re.MULTILINE)) == RULE_IDS


def test_every_pattern_compiles_and_names_real_kinds_of_file():
    for pattern in (pattern for rule in RULES for pattern in pattern_file(rule).pattern):
        assert all(map(compiled, (pattern.text, pattern.unless, pattern.replaces, pattern.fixes)))
        assert all(map(compiled_code, (pattern.code, pattern.only, *pattern.outside.values())))
        assert {*pattern.node.split(), *pattern.outside} <= {"file"}.union(*syntax().roles.values())
        assert set(pattern.files.replace("!", " ").split()) <= KINDS


def test_removed_code_is_reported_on_the_old_side_by_name():
    [match] = change("test_a.py", "+import os\n+import re\n import a\n \n \n-def test_pays():\n-    assert pay()")
    assert (match.side, match.span) == ("old", Span(3, 4))
    assert "test_pays" in match.claim.detail


def test_a_deleted_file_of_tests_is_one_finding():
    [match] = matches("test_a.py", "".join(f"def test_{n}():\n    assert {n}\n" for n in range(50)), "")
    assert "test_0, test_1" in match.claim.detail


def test_a_copy_is_new_though_the_original_stays():
    [match] = change("a.py", "-a\n eval(x)\n+eval(x)")
    assert match.claim.rule == "eval"


def test_a_finding_never_repeats_the_secret():
    assert TOKEN[4:] not in repr(matches("a.py", "", f'x = "{TOKEN}"\n'))


@pytest.mark.parametrize(
    ("path", "line", "fix"),
    [
        ("a.test.js", b"  it.only('a', f)\r\n", "  it('a', f)\r\n"),
        ("a.py", b"\xef\xbb\xbfget(u, verify=False)\n", "\ufeffget(u, verify=True)\n"),
        ("a.py", b"    breakpoint()\n", ""),
        ("test_a.py", b'@pytest.mark.skip(reason="x")\n', ""),
        ("test_a.py", b"@pytest.mark.skip(\n", None),
        ("a.js", b"if (x) debugger;\n", None),
        ("a.js", "a('\u202eb\u202c')\n".encode(), "a('b')\n"),
        ("a.py", b"get('\xe9', verify=False)\n", None),
    ],
)
def test_a_fix_changes_only_what_matched(path, line, fix):
    assert [match.claim.fix for match in matches(path, b"", line)] == [fix]


PYTHON = [
    "eval(x)",
    "a = 'eval(x)'",
    "# eval(x) '''",
    'b = """\neval(x)\n"""',
    "c = '\\''; eval(x)",
    "d = ''",
    "\n" * 70,
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PYTHON), max_size=12))
def test_calls_are_found_exactly_where_python_sees_them(statements):
    code = "\n".join(statements) + "\n"
    calls = sorted(node.lineno - 1 for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
    assert [match.span.start for match in matches("a.py", "", code)] == calls


FRAGMENTS = st.lists(st.sampled_from([line for case in ADDED for line in case[3].split("\n")]), max_size=12)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(sorted({case[2] for case in ADDED})), FRAGMENTS, FRAGMENTS)
def test_findings_lie_within_their_side(path, old, new):
    sides = {"old": split_lines("\n".join(old).encode()), "new": split_lines("\n".join(new).encode())}
    for match in matches(path, "\n".join(old), "\n".join(new)):
        assert 0 <= match.span.start < match.span.end <= len(sides[match.side])


def test_a_handler_that_only_prints_the_trace_swallows_the_error():
    assert "swallowed-error" in rules(
        change("A.java", "+try { pay(); } catch (IOException e) {\n+  e.printStackTrace();\n+}")
    )
