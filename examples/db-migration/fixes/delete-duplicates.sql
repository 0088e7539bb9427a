DELETE FROM accounts AS newer USING accounts AS older
WHERE lower(newer.email) = lower(older.email) AND newer.id > older.id;
CREATE UNIQUE INDEX accounts_by_email ON accounts (lower(email));
