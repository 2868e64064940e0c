#pragma once

#include <fmt/core.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "core/sql_state.h"

namespace sluice {

// Every failure that a client may see.
class SqlError : public std::exception {
 public:
  template <class... Args>
  SqlError(SqlState state, fmt::format_string<Args...> format, Args&&... args)
      : state_(state), message_(fmt::format(format, std::forward<Args>(args)...)) {}

  // Points at a byte offset in the query text, unless an inner expression already did.
  SqlError& at(int offset);
  SqlError& with_detail(std::string detail);
  SqlError& with_hint(std::string hint);

  SqlState state() const { return state_; }
  const char* what() const noexcept override { return message_.c_str(); }
  const std::string& detail() const { return detail_; }
  const std::string& hint() const { return hint_; }
  int offset() const { return offset_; }  // -1 when there is none

 private:
  SqlState state_;
  std::string message_;
  std::string detail_;
  std::string hint_;
  int offset_ = -1;
};

// Thrown when a plan turns out not to fit. The statement is planned again if no row was sent yet.
class StalePlan : public SqlError {
 public:
  enum class Cause {
    SourceChanged,   // a table differs from the catalog, which has been marked for a refresh
    ValueNotPushed,  // a value has no exact form at the source
  };
  StalePlan(Cause cause, SqlError error) : SqlError(std::move(error)), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// The refusal (0A000) of a construct that Sluice does not have.
SqlError unsupported(std::string_view construct);

// A name in double quotes, as messages show it.
std::string quoted(std::string_view name);
// These two keep std::quoted from winning by argument-dependent lookup.
inline std::string quoted(const std::string& name) { return quoted(std::string_view(name)); }
inline std::string quoted(std::string& name) { return quoted(std::string_view(name)); }
inline std::string quoted(const char* name) { return quoted(std::string_view(name)); }

}  // namespace sluice
