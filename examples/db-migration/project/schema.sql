-- The database as it is today, with the kind of rows that production has.
CREATE TABLE accounts (
  id serial PRIMARY KEY,
  email text NOT NULL
);

INSERT INTO accounts (email) VALUES
  ('billing@example.com'),
  ('support@example.com'),
  ('Support@example.com');
