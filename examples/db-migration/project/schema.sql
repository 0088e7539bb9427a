CREATE TABLE accounts (
  id serial PRIMARY KEY,
  email text NOT NULL
);

CREATE TABLE orders (
  id serial PRIMARY KEY,
  account_id integer NOT NULL REFERENCES accounts ON DELETE CASCADE
);
