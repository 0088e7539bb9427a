-- The kind of rows that production has: two addresses differ only in letter case.
INSERT INTO accounts (email) VALUES ('billing@example.com'), ('support@example.com'), ('Support@example.com');
INSERT INTO orders (account_id) VALUES (1), (2), (3), (3);
