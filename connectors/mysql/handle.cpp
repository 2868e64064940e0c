#include "connectors/mysql/handle.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <errmsg.h>
#include <mysqld_error.h>

#include <filesystem>
#include <vector>

#include "connectors/driver/connecting.h"
#include "connectors/driver/source_errors.h"
#include "connectors/mysql/mysql_driver.h"

namespace sluice {
namespace {

constexpr std::string_view kOptions[] = {"socket", "sslmode", "sslrootcert", "sslcert", "sslkey"};
constexpr std::string_view kTlsModes[] = {"disable", "prefer", "require", "verify-full"};

struct Address {
  std::string host;
  unsigned int port = MARIADB_PORT;
};

Address address_of(const std::string& source, const std::string& text) {
  Address address{text};
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && !text.ends_with(']')) {
    if (!absl::SimpleAtoi(text.substr(colon + 1), &address.port) || address.port > 0xffff) {
      throw source_unreachable(source, "the port in its URL is malformed");
    }
    address.host.resize(colon);
  }
  if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
  return address;
}

std::string tls_mode(const MysqlEndpoint& endpoint, const std::string& host) {
  const auto& options = endpoint.url.options;
  if (options.contains("sslmode")) return options.at("sslmode");
  if (options.contains("sslrootcert")) return "verify-full";
  return is_local_host(host) && !options.contains("sslcert") ? "disable" : "verify-full";
}

void set_options(MYSQL* handle, const MysqlEndpoint& endpoint, const std::string& tls,
                 std::chrono::milliseconds timeout) {
  const auto seconds = static_cast<unsigned int>(whole_seconds(timeout));
  for (const mysql_option option : {MYSQL_OPT_CONNECT_TIMEOUT, MYSQL_OPT_READ_TIMEOUT, MYSQL_OPT_WRITE_TIMEOUT}) {
    mysql_options(handle, option, &seconds);
  }
  const unsigned int off = 0;
  mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "sluice");
  // Without this, "localhost" would mean the default socket, whatever the port.
  const unsigned int protocol = endpoint.url.options.contains("socket") ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
  mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);

  const auto set_path = [&](const std::string& name, mysql_option option) {
    const auto path = endpoint.url.options.find(name);
    if (path == endpoint.url.options.end()) return;
    mysql_options(handle, option, (std::filesystem::path(endpoint.folder) / path->second).c_str());
  };
  set_path("socket", MARIADB_OPT_UNIXSOCKET);
  const my_bool encrypt = tls != "disable" ? 1 : 0;
  const my_bool verify = tls == "verify-full" ? 1 : 0;
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &encrypt);
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verify);
  if (encrypt == 0) return;
  set_path("sslrootcert", MYSQL_OPT_SSL_CA);
  set_path("sslcert", MYSQL_OPT_SSL_CERT);
  set_path("sslkey", MYSQL_OPT_SSL_KEY);
}

}  // namespace

void check_mysql_options(const SourceUrl& url) { check_url_options(url, kOptions, kTlsModes); }

MysqlHandle MysqlEndpoint::connect(std::chrono::milliseconds timeout) {
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  std::string reason;
  for (const std::string& text : std::vector<std::string>(absl::StrSplit(url.hosts, ','))) {
    const Address address = address_of(source, text);
    const std::string tls = tls_mode(*this, address.host);
    MysqlHandle handle(mysql_init(nullptr));
    if (!handle) throw std::bad_alloc();
    set_options(handle.get(), *this, tls, timeout);
    const char* database = url.path.size() > 1 ? url.path.c_str() + 1 : nullptr;
    const char* host = address.host.empty() ? "localhost" : address.host.c_str();
    if (mysql_real_connect(handle.get(), host, url.user.c_str(), url.password.value_or("").c_str(), database,
                           address.port, nullptr, CLIENT_FOUND_ROWS) == nullptr) {
      reason = mysql_error(handle.get());
      if (mysql_errno(handle.get()) == ER_ACCESS_DENIED_ERROR)
        throw PasswordRejected(source_unreachable(source, reason));
      if (mysql_errno(handle.get()) == CR_SSL_CONNECTION_ERROR && !url.options.contains("sslmode"))
        reason += kTlsAdvice;
    } else if (tls == "require" && mysql_get_ssl_cipher(handle.get()) == nullptr) {
      reason = "the server does not offer TLS";
    } else {
      url.hosts = text;
      return handle;
    }
  }
  throw source_unreachable(source, reason);
}

}  // namespace sluice
