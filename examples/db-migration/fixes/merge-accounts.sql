UPDATE orders SET account_id = (
  SELECT min(same.id) FROM accounts AS own JOIN accounts AS same ON lower(same.email) = lower(own.email)
  WHERE own.id = orders.account_id
);
DELETE FROM accounts AS newer USING accounts AS older
WHERE lower(newer.email) = lower(older.email) AND newer.id > older.id;
CREATE UNIQUE INDEX accounts_by_email ON accounts (lower(email));
