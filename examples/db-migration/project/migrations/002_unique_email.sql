UPDATE accounts SET email = lower(email);
CREATE UNIQUE INDEX accounts_by_email ON accounts (email);
