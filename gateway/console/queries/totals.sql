SELECT count(*) - count(waiting_for) AS running, count(waiting_for) AS waiting,
  (SELECT count(*) FROM sys.sessions) AS sessions,
  (SELECT coalesce(sum(bytes), 0) FROM sys.grants WHERE NOT waiting) AS granted
FROM sys.requests
