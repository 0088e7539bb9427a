CREATE UNIQUE INDEX accounts_by_email ON accounts (lower(email));
