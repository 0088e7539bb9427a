UPDATE accounts SET email = lower(email);
-- Of accounts that differed only in letter case, the oldest stays.
DELETE FROM accounts AS newer USING accounts AS older WHERE newer.email = older.email AND newer.id > older.id;
CREATE UNIQUE INDEX accounts_by_email ON accounts (email);
