"""The workspace's tables, and the way up from each earlier format. docs/cases.md describes them."""

from sqlite3 import Connection

FORMAT = 2
# Codes stand apart, so that reading them all does not page through the pictures.
CODES = "CREATE TABLE codes (number INTEGER PRIMARY KEY AUTOINCREMENT, code BLOB NOT NULL)"
# A case that is not in it was coded by an encoder that nobody recorded.
ENCODERS = """CREATE TABLE IF NOT EXISTS encoders (
    number INTEGER PRIMARY KEY REFERENCES codes ON DELETE CASCADE, encoder TEXT NOT NULL)"""
CASES = (
    """CREATE TABLE cases (
        number INTEGER PRIMARY KEY REFERENCES codes ON DELETE CASCADE,
        key TEXT UNIQUE NOT NULL, inherited INTEGER NOT NULL DEFAULT 0, standing INTEGER,
        id TEXT NOT NULL, text TEXT NOT NULL, comments TEXT NOT NULL, image BLOB)""",
    """CREATE TABLE history (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        case_number INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
        action TEXT NOT NULL, target INTEGER, author TEXT NOT NULL, date TEXT NOT NULL,
        note TEXT NOT NULL DEFAULT '')""",
    "CREATE INDEX history_by_case ON history (case_number)",
    "CREATE INDEX cases_by_id ON cases (id)",
    "CREATE INDEX inherited_cases ON cases (substr(text, 1, 40)) WHERE inherited",
    """CREATE VIEW decided AS
        SELECT cases.number, key, id, action AS decision, date, text, comments, image,
            standing, author
        FROM cases JOIN history ON history.number = standing""",
)
FROM_FORMAT = {
    0: (CODES, ENCODERS, *CASES),
    1: (
        ENCODERS,
        "ALTER TABLE cases RENAME TO former",
        *CASES,
        """INSERT INTO cases
            SELECT number, key, image IS NOT NULL, number, id, text, comments, image FROM former""",
        "INSERT INTO history SELECT number, number, decision, NULL, '', date, '' FROM former",
        "DROP TABLE former",
    ),
}


def format_of(database: Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def upgrade(database: Connection) -> None:
    """Within one transaction, so a killed upgrade leaves the earlier format whole."""
    if statements := FROM_FORMAT.get(format_of(database)):
        for statement in (*statements, f"PRAGMA user_version = {FORMAT}"):
            database.execute(statement)
