// Uses node-postgres, and prints what it sees. Arguments: URL, endless query.
const { setTimeout } = require("timers/promises");
const { Client } = require("pg");

async function main([url, endless]) {
  const [client, other] = [new Client(url), new Client(url)];
  await Promise.all([client.connect(), other.connect()]);
  const show = async (query) => console.log(JSON.stringify(await client.query(query).then((it) => it.rows, (error) => error.code)));

  await show("SELECT table_name FROM information_schema.tables WHERE table_schema IN ('pg', 'my') ORDER BY 1");
  const text = "SELECT k.*, label FROM pg.kinds k JOIN my.labels USING (id) WHERE id = ANY($1) AND $2::date < now() ORDER BY id";
  for (const keys of [[1], [1, 2]]) await show({ name: "kinds", text, values: [keys, new Date(0)] });
  await show({ text: "SELECT id FROM pg.parts WHERE id < $1 ORDER BY id", values: [250], rows: 100 });
  await show("SELECT nothing FROM pg.kinds");
  // A cancel that comes before its statement is lost, so it is repeated.
  let running = true;
  const shown = show(endless).then(() => (running = false));
  while (running) {
    await other.query("SELECT pg_cancel_backend($1)", [client.processID]);
    await Promise.race([shown, setTimeout(100)]);
  }
  await Promise.all([client.end(), other.end()]);
}

main(process.argv.slice(2));
