"""How many generated credentials get past masking, and how much real code it hides.

    python tests/benchmarks/masking.py [--seed N] [--show] [FOLDER…]

A value has leaked if any 6 characters in a row of its random part are still there. The real code is Python's standard
library without its tests, and each FOLDER, such as a node_modules. `--show` prints the leaks and the masked lines.
"""

import argparse
import base64
import random
import string
import sysconfig
from pathlib import Path

from review_lsp.core.secrets import MASK, masked_lines

ALPHANUMERIC = string.ascii_letters + string.digits
SAMPLES = 200  # for each kind of value in each form
WORDS = ["summer", "winter", "dragon", "coffee", "london", "monkey", "purple", "admin", "welcome", "tiger"]
TOKENS = [("ghp_", 36), ("glpat-", 20), ("sk_live_", 24), ("sk-ant-api03-", 90), ("AIza", 35), ("npm_", 36)]

QUOTED_FORMS = [
    ("a.py", "{NAME} = '{value}'"),
    ("a.py", 'connect(host="db", {name}="{value}")'),
    ("a.py", '{NAME} = os.getenv("{NAME}", "{value}")'),
    ("a.ts", "const {name}: string = '{value}';"),
    ("a.js", 'const x = process.env.{NAME} || "{value}";'),
    ("a.go", '\t{name} := "{value}"'),
    ("a.rs", 'let {name} = String::from("{value}");'),
    ("A.java", '  private static final String {NAME} = "{value}";'),
    ("a.rb", "  :{name} => '{value}',"),
    ("a.php", "$config['{name}'] = '{value}';"),
    ("a.json", '  "{name}": "{value}",'),
    ("a.toml", '{name} = "{value}"'),
    ("a.sh", "export {NAME}='{value}'"),
]
UNQUOTED_FORMS = [
    ("a.yml", "  {name}: {value}"),
    ("compose.yml", "      - {NAME}={value}"),
    ("pod.yml", "- name: {NAME}\n  value: {value}"),
    ("a.properties", "app.{name}={value}"),
    ("a.ini", "{name} = {value}"),
    ("Dockerfile", "ENV {NAME}={value}"),
]
SECRET_FILE_FORMS = [
    (".env", "ANYTHING={value}"),
    ("prod.env", 'export X="a\n{value}"'),
    (".pgpass", "h:1:d:u:{value}"),
]


def drawn(chance, alphabet, length):
    return "".join(chance.choices(alphabet, k=length))


def django_key(chance):
    return "secret_key", "", drawn(chance, string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50)


def password_with_symbols(chance):
    return "db_password", "", drawn(chance, ALPHANUMERIC + "!#$%&()*+,-./:;<=>?@[]^_{|}~", chance.randint(12, 24))


def password_of_letters_and_digits(chance):
    return "db_password", "", drawn(chance, ALPHANUMERIC, chance.randint(10, 24))


def word_with_number(chance):
    ending = chance.choice(["", "!", "#", "$", "@"])
    return "password", "", f"{chance.choice(WORDS).title()}{chance.randint(10, 2030)}{ending}"


def hexadecimal_key(chance):
    return "api_key", "", chance.randbytes(chance.choice([16, 20, 32])).hex()


def base64_key(chance):
    return "client_secret", "", base64.b64encode(chance.randbytes(chance.choice([24, 30, 32, 64]))).decode()


def vendor_token_under_any_name(chance):
    prefix, length = chance.choice(TOKENS)
    return "setting", prefix, drawn(chance, ALPHANUMERIC, length)


KINDS = [
    django_key,
    password_with_symbols,
    password_of_letters_and_digits,
    word_with_number,
    hexadecimal_key,
    base64_key,
    vendor_token_under_any_name,
]


def leaks(chance, kind, forms):
    for path, form in forms:
        for _ in range(SAMPLES):
            name, prefix, value = kind(chance)
            line = form.format(name=name, NAME=name.upper(), value=prefix + value)
            shown = "\n".join(masked_lines(f"{line}\n".encode(), [path]))
            if any(value[at : at + 6] in shown for at in range(len(value) - 5)):
                yield shown


def report_leaks(chance, show):
    print("leaked: in quotes, without quotes, in a secret file")
    for kind in KINDS:
        shares = []
        for forms in (QUOTED_FORMS, UNQUOTED_FORMS, SECRET_FILE_FORMS):
            leaked = list(leaks(chance, kind, forms))
            shares.append(f"{len(leaked) / (SAMPLES * len(forms)):7.1%}")
            for line in leaked[:8] if show else ():
                print("   ", line)
        print(f"{kind.__name__.replace('_', ' '):32}", *shares)


def report_false_masks(name, files, show):
    lines = masked = 0
    for path in files:
        data = path.read_bytes()
        shown = masked_lines(data, [path.name])
        hidden = [line for line in shown if MASK.decode() + "[" in line]
        lines, masked = lines + len(shown), masked + len(hidden)
        for line in hidden[:3] if show else ():
            at = line.index(MASK.decode() + "[")
            print(f"    {path.name}: {line[max(at - 70, 0) : at + 40].strip()}")
    print(f"{name}: {masked} of {lines:,} lines in {len(files):,} files are masked")


def code_in(folder, left_out=frozenset()):
    endings = {".py", ".js", ".mjs", ".cjs", ".ts", ".json", ".yml", ".md"}
    files = (path for path in folder.rglob("*") if path.suffix in endings and path.is_file())
    return sorted(path for path in files if left_out.isdisjoint(path.relative_to(folder).parts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true")
    parser.add_argument("folders", nargs="*", type=Path)
    options = parser.parse_args()
    report_leaks(random.Random(options.seed), options.show)
    library = code_in(Path(sysconfig.get_path("stdlib")), {"site-packages", "test"})
    report_false_masks("standard library", library, options.show)
    for folder in options.folders:
        report_false_masks(folder, code_in(folder), options.show)


if __name__ == "__main__":
    main()
