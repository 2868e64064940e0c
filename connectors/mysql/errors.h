#pragma once

#include <string_view>

// The error numbers of MariaDB and MySQL, through any client library.

namespace sluice {

// Whether the error leaves the connection in no known state.
bool breaks_mysql_connection(unsigned int error);

[[noreturn]] void throw_mysql_error(std::string_view source, unsigned int error, std::string_view message);

}  // namespace sluice
