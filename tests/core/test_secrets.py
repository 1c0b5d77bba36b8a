"""The credentials here are made up, and put together at run time so that no scanner takes them for real."""

import base64
import json
import random
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from review_lsp.core.secrets import mask, masked_lines
from review_lsp.core.secrets.masks import mask_for

NOISE = base64.b64encode(random.Random(1).randbytes(600)).decode()
RANDOM = "".join(filter(str.isalnum, NOISE))
KEY_LINES = textwrap.wrap(base64.b64encode(random.Random(2).randbytes(202)).decode(), 64)
KEY = "\n".join(["-----BEGIN RSA PRIVATE " + "KEY-----", *KEY_LINES, "-----END RSA PRIVATE " + "KEY-----\n"])

SECRETS = [
    ("id = AKIA{}", RANDOM[:16].upper()),
    ("GET /?k=AIza{}&a=1", RANDOM[:35]),
    ("ghp_{}", RANDOM[:36]),
    ("github_pat_{}", RANDOM[:82]),
    ("xoxb-{}", "1234567890-" + RANDOM[:24]),
    ("Client('sk-ant-{}')", "api03-" + RANDOM[:90]),
    ("sk_live_{}", RANDOM[:24]),
    (f"eyJ{RANDOM[:20]}.eyJ{RANDOM[:40]}.{{}}", RANDOM[100:143]),
    ('password = "{}"', "hunter2hunter2"),
    ("const dbPassword: string = '{}';", "Tr0ub4dor&3"),
    ('{{"client_secret": "{}"}}', RANDOM[:30]),
    ('apiKey := "{}"', "0123456789abcdef" * 2),
    ("SECRET_KEY = '{}'", "django-insecure-k#8^x(2@q!z"),
    ("aws_secret_access_key = {}", NOISE[:40]),
    ("export DB_PASS={}", "s3cr3tvalue"),
    ("  password: {}  # production", "Winter2031"),
    ("postgres://app:{}@db/shop", "s3cr3t-pw"),
    ('sql.Open("mysql", "app:{}@tcp(db:3306)/shop")', "s3cr3t-pw"),
    ('const token =\n  "{}";', RANDOM[:20]),
    ('password = (\n    "{}"\n)', "s3cr3tvalue"),
    ('secret = """{}"""', "s3cr3tvalue"),
    ("ENV API_TOKEN {}", RANDOM[:20]),
    ("- name: DB_PASSWORD\n  value: {}", "s3cr3tvalue"),
    ('- name: "API_KEY"\n  value: "{}"', RANDOM[:20]),
    ('let api_key = String::from("{}");', RANDOM[:20]),
    ('const JWT_SECRET: &[u8] = b"{}";', RANDOM[:20]),
    ('password: str = Field(default="{}")', "s3cr3tvalue"),
    ('api_key: SecretStr = SecretStr("{}")', RANDOM[:20]),
    ("password: ${{DB_PASSWORD:{}}}", "s3cr3tvalue"),
    ('props.put("password", "{}");', "Zx81kfPq92"),
    ("headers.set('x-api-key', '{}');", RANDOM[:20]),
    ('password = "{}"', "hunter2"),
    ('SECRET = "{}"', "correct-horse-battery-staple"),
    ("DB_PASSWORD={}", "supersecret"),
    ("API_TOKEN={}", "abcd_1234efgh5678ijkl"),
    ('getenv("DB_PASSWORD", "{}")', "s3cr3tvalue"),
    ('source.setPassword("{}");', "s3cr3tvalue"),
    ("CREATE USER a PASSWORD '{}';", "s3cr3tvalue"),
    ("CREATE USER a IDENTIFIED BY '{}';", "s3cr3tvalue"),
    ("process.env.JWT_SECRET || '{}';", "s3cr3tvalue"),
    ("getenv('DB_PASSWORD') or '{}'", "s3cr3tvalue"),
    ('env::var("API_KEY").unwrap_or("{}".into())', RANDOM[:20]),
    ('var jwtKey = []byte("{}")', RANDOM[:20]),
    ('"jdbc:mysql://db/shop?password={}&ssl=true"', "s3cr3tvalue"),
    ('"host=db password={} dbname=shop"', "s3cr3tvalue"),
    ('"User Id=sa;Password={};"', "s3cr3tvalue"),
    ("PW=${{DB_PASSWORD:-{}}}", "s3cr3tvalue"),
    ("datasource.password={}", "s3cr3t.value$"),
    ("<password>{}</password>", "s3cr3tvalue"),
    ("secret_key = {}", "/" + NOISE[:39]),
    ("Authorization: Basic {}", NOISE[:24]),
    ("Authorization: Bearer {}", RANDOM[:32]),
]
SHOWN = [
    str,
    json.dumps,
    lambda text: json.dumps(text.split("\n"), indent=2),
    lambda text: text.replace("\n", "\r\n"),
    lambda text: textwrap.indent(text, "+"),
    lambda text: textwrap.indent(text, "-"),
]


@pytest.mark.parametrize(("template", "secret"), SECRETS, ids=[template[:12] for template, _ in SECRETS])
@pytest.mark.parametrize("shown", SHOWN)
def test_only_the_secret_is_hidden_however_it_is_shown(template, secret, shown):
    text = f"é\n{template}\nb\n"
    assert mask(shown(text.format(secret))) == shown(text.format(mask_for(secret.encode()).decode()))


@pytest.mark.parametrize(
    "shown", [*SHOWN, lambda text: "".join(f"\x1b[32m+{line}\x1b[0m\n" for line in text.split("\n"))]
)
def test_a_private_key_is_hidden_to_its_last_line(shown):
    masked = mask(shown(KEY + "launch()\n"))
    assert not any(line[:12] in masked for line in KEY_LINES)
    assert "launch()" in masked


@pytest.mark.parametrize("shown", [SHOWN[0], *SHOWN[2:]])
def test_the_middle_of_a_key_is_hidden_without_its_header(shown):
    masked = mask(shown("\n".join(KEY_LINES[1:]) + "\n"))
    assert not any(line[:12] in masked for line in KEY_LINES)


@pytest.mark.parametrize(
    "text",
    [
        'password = os.environ["DB_PASSWORD"]',
        "password = request.form.password2",
        "token = utf8_token_from_header2",
        'PASSWORD = "${DB_PASSWORD}"',
        'api_key = "your-api-key-here-123"',
        'RESET_PASSWORD = "auth.reset_password"',
        '"password": "Contraseña"',
        'bypass = "route-66-north"',
        "secret: SecretString",
        "    password=settings.db_password",
        "PASSWORD=$OTHER_PASSWORD2",
        "name = token or 'unknown_token_name'",
        'fields = ("password", "password2")',
        'autocomplete = {"password": "current-password"}',
        'out.append("token: ").append(token.toString()).append("!")',
        "prime = 0x" + "A9FB57DBA1EEA9BC" * 4,
        "task-management-system-for-Large-teams-and-more",
        "postgres://user:password@localhost:5432/db",
        'dsn := fmt.Sprintf("%s:%s@tcp(%s)/shop", user, password, host)',
        "ENV API_TOKEN ${API_TOKEN}",
        "- name: DB_PASSWORD\n  value: $(DB_PASSWORD)",
        'if token:\n    "Refresh it2 first."',
        '{"password":"","user_name2":""}',
        "{ password: '#password-input', secret: 'input[type=password]' }",
        'secret = "projects/123/secrets/db/versions/1"',
        'fields = ("password", "newPassword2")',
        "commit " + "0123456789abcdef" * 4,
        f'"integrity": "sha384-{NOISE[:64]}"',
        "# -----BEGIN PRIVATE " + "KEY-----\ndeleteEverythingInTheDatabase(now)\n",
        "lone \ud800 surrogate",
    ],
    ids=ascii,
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


PIECES = [template.format(secret) for template, secret in SECRETS] + [KEY, "\n", " ", '"', "\\", "é", "=", "\t"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_masking_keeps_lines_and_keeps_json_valid(text):
    assert mask(text).count("\n") == text.count("\n")
    assert json.loads(mask(json.dumps(text))).count("\n") == text.count("\n")


def test_a_mask_is_not_masked_again():
    once = mask("\n".join(PIECES))
    assert mask(once) == once


PAYLOAD = base64.b64encode(b"import os; os.system('make install PREFIX=/opt')").decode()


@pytest.mark.parametrize(
    ("path", "code"),
    [
        *((path, "password=a+b") for path in ("a.py", "a.sh", "a.txt")),
        *((path, "PASSWORD=first1+second2") for path in ("a.py", "a.sh", "a.txt")),
        ("a.py", "login(user=name,\n      password=sha256sum12\n)"),
        ("a.py", 'password = f"{read_secret()}"'),
        ("a.py", '''query = "password='"+escape(given)+"'"'''),
        ("README.md", "var privateKey = fs.readFileSync('private.key');"),
        ("a.sh", 'PASSWORD="$(cat</etc/shadow)"'),
        ("ci.yml", "image: docker://node:18-alpine@sha256:" + "ab12" * 16),
        ("a.py", f'exec(b64decode("{PAYLOAD}"))'),
        ("a.py", f'token = "{PAYLOAD}"\nexec(b64decode(token))'),
        ("a.py", f'exec(decompress(b64decode("""\n{KEY_LINES[1]}\n{KEY_LINES[2]}\n""")))'),
    ],
)
def test_code_is_not_masked(path, code):
    assert masked_lines(code.encode(), [path]) == code.split("\n")


def test_a_key_that_is_encoded_once_more_is_hidden():
    encoded = base64.b64encode(KEY.encode())
    assert masked_lines(b"tls.key: " + encoded, ["a.yml"]) == ["tls.key: " + mask_for(encoded).decode()]
