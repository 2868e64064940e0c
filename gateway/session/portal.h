#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "gateway/query/cursor.h"
#include "gateway/session/prepared_statement.h"
#include "gateway/statements/outcome.h"
#include "gateway/wire/client.h"

namespace sluice {

// A statement with the values of its parameters, and how far its rows have been read. A cursor is one too.
struct Portal {
  std::shared_ptr<Request> request;
  std::shared_ptr<PreparedStatement> statement;
  std::vector<Value> parameters = {};
  Formats formats = {};
  bool from_query_message = false;
  bool one_of_several = false;  // in that message

  bool started = false;
  std::exception_ptr failure = nullptr;  // of start_quietly()
  Outcome outcome = {};
  std::optional<Cursor> cursor = std::nullopt;  // over the outcome's rows

  std::uint64_t serial = 0;  // in the order of their making
  Cursor::Scrolling scrolling = Cursor::Scrolling::No;
  bool binary = false;  // for FETCH in a query message
  bool holdable = false;
  bool held = false;  // it has outlived its transaction

  void start();  // runs the statement as far as its first rows, unless that was done
  void start_quietly();
  bool live() const { return cursor && cursor->live() && request->running_plan() != nullptr; }
};

}  // namespace sluice
