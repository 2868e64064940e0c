#include "gateway/wire/protocol.h"

#include "core/settings_table.h"
#include "gateway/failure.h"
#include "gateway/log/log_event.h"
#include "gateway/statements/statements.h"
#include "gateway/wire/client_values.h"
#include "gateway/wire/input_memory.h"
#include "gateway/wire/row_writer.h"

namespace sluice {
namespace {

constexpr std::string_view kMessageTypes = "QPBDECHSXFdcf";
constexpr std::string_view kIgnoredTypes = "dcfH";  // the rest of a failed COPY, and Flush

Type type_with_oid(Oid oid, Request& request) {
  if (oid == 0) return types::Unknown;
  if (const std::optional<Type> type = builtin_type(oid)) return *type;
  for (const auto& schema : request.whole_catalog().schemas()) {
    for (const Type type : schema->types) {
      if (type.detail->oid == oid) return type;
      if (type.detail->array_oid == oid) return array_of(type);
    }
  }
  throw unsupported(fmt::format("a parameter of the type with OID {}", oid));
}

std::vector<Value> read_parameters(Message& message, const std::string& name, const PreparedStatement& statement,
                                   Request& request) {
  const Formats formats(message);
  const std::size_t count = message.read<std::uint16_t>();
  const std::span<const Type> parameter_types = statement.parameter_types();
  if (!formats.fits(count)) {
    throw SqlError(SqlState::ProtocolViolation, "bind message has {} parameter formats but {} parameters",
                   formats.size(), count);
  }
  if (count != parameter_types.size()) {
    throw SqlError(SqlState::ProtocolViolation,
                   "bind message supplies {} parameters, but prepared statement {} requires {}", count, quoted(name),
                   parameter_types.size());
  }
  if (count > 0) request.scope();  // a regclass is read through it
  std::vector<Value> values;
  values.reserve(count);
  for (const Type type : parameter_types) {
    const auto length = message.read<std::int32_t>();
    values.push_back(length == -1 ? Value::null(type)
                                  : read_client_value(message.bytes(static_cast<std::uint32_t>(length)),
                                                      formats.binary(values.size()), type, request.session().client(),
                                                      request.evaluation()));
  }
  return values;
}

MemoryCharge charge_for(std::size_t bytes, const Session& session) {
  MemoryCharge charge;
  charge_for_input(charge, session.gateway().memory(), bytes);
  return charge;
}

void check_formats(const Formats& formats, const ResultColumns& columns) {
  if (!columns || formats.fits(columns->size())) return;
  throw SqlError(SqlState::ProtocolViolation, "bind message has {} result formats but query has {} columns",
                 formats.size(), columns->size());
}

}  // namespace

Protocol::Protocol(std::unique_ptr<Session> session) : session_(std::move(session)), client_(session_->client()) {
  report_settings();
  const Activity::Identity& identity = session_->activity().identity();
  client_.reply('K').add<std::int32_t>(identity.connection.backend_pid).add<std::int32_t>(identity.cancel_key);
  ready();
}

Protocol::~Protocol() {
  request_.reset();
  session_->portals().clear();
  const std::int32_t pid = session_->activity().identity().connection.backend_pid;
  LogEvent(session_->gateway().log(), "logout").number("session", static_cast<std::uint64_t>(pid)).write();
}

void Protocol::handle(Message message) {
  const char type = message.type();
  if (kMessageTypes.find(type) == std::string_view::npos) {
    throw SqlError(SqlState::ProtocolViolation, "invalid frontend message type {}", int{type});
  }
  if (skipping_ && type != 'S' && type != 'X') return;
  try {
    dispatch(message);
  } catch (const std::exception& failure) {
    const SqlError error = as_sql_error(failure);
    if (session_->activity().terminated() || client_.out_of_step() || client_.channel().closed()) {
      if (request_) request_->record().end(&error);
      throw session_->activity().termination().value_or(error);
    }
    fail(error);
    skipping_ = type != 'Q' && type != 'S' && type != 'F';
    if (!skipping_) ready();
  }
  request_.reset();
}

void Protocol::dispatch(Message& message) {
  if (kIgnoredTypes.find(message.type()) != std::string_view::npos) return;
  ready_ = false;
  switch (message.type()) {
    case 'Q': return query(message);
    case 'P': return parse(message);
    case 'B': return bind(message);
    case 'D': return describe(message);
    case 'E': return execute(message);
    case 'C': return close(message);
    case 'S': return sync();
    case 'F': throw unsupported("the function call message");
    default: finished_ = true;
  }
}

Request& Protocol::new_request(SharedText text, std::string_view sql) {
  request_ = std::make_shared<Request>(*session_, std::move(text), sql);
  return *request_;
}

void Protocol::query(Message& message) {
  const SharedText text = std::make_shared<const std::string>(client_.decode(message.string()));
  message.expect_end();
  const MemoryCharge charge = charge_for(memory_for_sql(*text), *session_);
  session_->statements().erase("");
  session_->portals().erase("");
  const auto statements = PreparedStatement::from_text(new_request(text, *text), {});
  for (const auto& statement : statements) {
    const bool several = statements.size() > 1;
    if (several) new_request(text, statement->sql());
    Portal portal = {
        .request = request_, .statement = statement, .from_query_message = true, .one_of_several = several};
    const Activity::Running running = portal.request->run();
    portal.start();
    if (portal.outcome.columns) client_.send_columns(*portal.outcome.columns, portal.formats);
    send_rows(portal, Cursor::kAll);
    if (statement == statements.back()) commit_implicit();
    complete(portal, portal.request->record().figures().rows);
  }
  if (statements.empty()) {
    commit_implicit();
    client_.reply('I');
  }
  ready();
}

void Protocol::parse(Message& message) {
  std::string name = client_.decode(message.string());
  if (name.empty()) session_->statements().erase(name);
  const SharedText text = std::make_shared<const std::string>(client_.decode(message.string()));
  MemoryCharge charge = charge_for(memory_for_sql(*text), *session_);
  Request& request = new_request(text, *text);
  const Activity::Running running = request.run();
  DeclaredParameters declared = {{}, true};
  for (auto count = message.read<std::uint16_t>(); count > 0; --count)
    declared.types.push_back(type_with_oid(message.read<Oid>(), request));
  message.expect_end();

  auto statements = PreparedStatement::from_text(request, declared);
  if (statements.size() > 1)
    throw SqlError(SqlState::SyntaxError, "cannot insert multiple commands into a prepared statement");
  if (statements.empty())
    statements.push_back(std::make_shared<PreparedStatement>(text, nullptr, declared, /*alone=*/false));
  PreparedStatement& statement = *statements.front();
  check_runnable(statement, *session_);
  statement.infer_parameters(request);
  statement.prepared_at = request.evaluation().statement_start;
  session_->statements().add(std::move(name), holding(std::move(charge), std::move(statements.front())));
  client_.reply('1');
}

void Protocol::bind(Message& message) {
  std::string portal_name = client_.decode(message.string());
  const std::string statement_name = client_.decode(message.string());
  auto portal = holding(charge_for(message.rest().size(), *session_), std::make_shared<Portal>());
  portal->statement = session_->statements().named(statement_name);
  PreparedStatement& statement = *portal->statement;
  Request& request = new_request(statement.text(), statement.sql());
  portal->request = request_;
  const Activity::Running running = request.run();
  check_runnable(statement, *session_);
  portal->parameters = read_parameters(message, statement_name, statement, request);
  portal->formats = Formats(message);
  message.expect_end();
  if (statement.is_query()) {
    statement.bind(request);
    check_formats(portal->formats, columns_of(statement.query()));
  }
  session_->portals().add(std::move(portal_name), std::move(portal));
  client_.reply('2');
}

void Protocol::describe(Message& message) {
  const char kind = message.read<char>();
  const std::string name = client_.decode(message.string());
  message.expect_end();
  if (kind == 'P') return describe_portal(*session_->portals().named(name, "portal"));
  if (kind != 'S') throw SqlError(SqlState::ProtocolViolation, "invalid DESCRIBE message subtype {}", int{kind});

  const auto statement = session_->statements().named(name);
  Request& request = new_request(statement->text(), statement->sql());
  const Activity::Running running = request.run();
  const ResultColumns columns = result_columns_of(*statement, request);
  if (columns) check_runnable(*statement, *session_);
  {
    Reply description = client_.reply('t');
    description.add<std::uint16_t>(static_cast<std::uint16_t>(statement->parameter_types().size()));
    for (const Type type : statement->parameter_types()) description.add<Oid>(oid_of(type));
  }
  send_description(columns, {});
}

void Protocol::describe_portal(Portal& portal) {
  request_ = portal.request;
  const Activity::Running running = request_->run();
  // When it is about to run anyway, the description can still follow a source whose columns have changed.
  if (client_.next_type() == 'E' && portal.statement->is_query()) portal.start_quietly();
  const ResultColumns columns =
      portal.outcome.columns ? portal.outcome.columns : result_columns_of(*portal.statement, *request_);
  if (columns) check_runnable(*portal.statement, *session_);
  check_formats(portal.formats, columns);
  send_description(columns, portal.formats);
}

void Protocol::send_description(const ResultColumns& columns, const Formats& formats) {
  if (columns) {
    client_.send_columns(*columns, formats);
  } else {
    client_.reply('n');
  }
}

void Protocol::execute(Message& message) {
  const std::string name = client_.decode(message.string());
  const auto limit = message.read<std::int32_t>();
  message.expect_end();
  const std::shared_ptr<Portal> portal = session_->portals().named(name, "portal");
  if (portal->statement->is_empty()) {
    client_.reply('I');
    return;
  }
  request_ = portal->request;
  const Activity::Running running = request_->run();
  check_runnable(*portal->statement, *session_);
  if (portal->failure) std::rethrow_exception(portal->failure);
  if (portal->started && !portal->cursor)
    throw SqlError(SqlState::ObjectNotInPrerequisiteState, "portal {} cannot be run", quoted(name));
  portal->start();
  check_formats(portal->formats, portal->outcome.columns);

  const std::uint64_t& total = request_->record().figures().rows;
  const std::uint64_t before = total;
  const std::uint64_t wanted = limit > 0 ? static_cast<std::uint64_t>(limit) : Cursor::kAll;
  send_rows(*portal, wanted);
  if (portal->cursor && total - before == wanted) {
    client_.reply('s');
  } else {
    complete(*portal, total - before);
  }
}

void Protocol::close(Message& message) {
  const char kind = message.read<char>();
  const std::string name = client_.decode(message.string());
  message.expect_end();
  if (kind != 'S' && kind != 'P')
    throw SqlError(SqlState::ProtocolViolation, "invalid CLOSE message subtype {}", int{kind});
  kind == 'S' ? session_->statements().erase(name) : session_->portals().erase(name);
  client_.reply('3');
}

void Protocol::sync() {
  skipping_ = false;
  commit_implicit();
  ready();
}

void Protocol::send_rows(Portal& portal, std::uint64_t limit) {
  if (!portal.cursor) return;
  Request& request = *portal.request;
  request.record().resume();
  RowWriter writer(client_, *portal.outcome.columns, portal.formats, request.evaluation());
  while (limit > 0) {
    request.cancellation().check();
    const std::optional<Batch> batch = portal.cursor->forward(limit);
    if (!batch) return;
    writer.write(*batch, request.cancellation());
    request.record().figures().rows += batch->rows;
    limit -= batch->rows;
  }
  request.record().suspend();
}

void Protocol::complete(Portal& portal, std::uint64_t rows) {
  const Outcome& outcome = portal.outcome;
  client_.send_complete(outcome.counts_rows ? outcome.tag + ' ' + std::to_string(rows) : outcome.tag);
  portal.request->record().end();
}

void Protocol::commit_implicit() {
  if (session_->transaction().state() == Transaction::State::Implicit) session_->transaction().commit();
}

void Protocol::fail(const SqlError& error) {
  // An error outside any running statement is a command of its own, so that it too has a request id.
  if (!request_) new_request(std::make_shared<const std::string>(), "");
  request_->start();
  request_->record().end(&error);
  client_.send_report(Severity::Error, error, {*request_->text(), request_->record().id()});
  session_->transaction().fail();
}

void Protocol::report_settings() {
  const std::shared_ptr<const SettingsDigest> current = session_->settings().current();
  if (current == reported_) return;
  const Settings& settings = current->settings;
  client_.set_encoding(find_encoding(settings.text("client_encoding")).value_or(Encoding::Utf8));
  client_.set_stall_policy({std::chrono::milliseconds(settings.integer("stalled_client_timeout")), current->max_disk});
  session_->activity().note_labels(current->application, current->band);
  for (const SettingInfo& setting : all_settings()) {
    if (!setting.has(kReported)) continue;
    const std::string& value = settings.text(setting.name);
    if (!reported_ || reported_->settings.text(setting.name) != value)
      client_.reply('S').string(setting.name).string(value);
  }
  reported_ = current;
}

void Protocol::ready() {
  report_settings();
  const Transaction& transaction = session_->transaction();
  const char status = transaction.status_byte();
  if (std::exchange(reported_status_, status) != status)
    session_->activity().note_transaction(status, transaction.start_time());
  client_.reply('Z').add<char>(status);
  ready_ = true;
}

}  // namespace sluice
