#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's names
struct ssl_st;      // NOLINT(readability-identifier-naming)

namespace sluice {

struct TlsConfig;

// The server's certificate and key, and who may sign those of clients.
class TlsContext {
 public:
  // Without a certificate in `config`, it has a self-signed one that lasts as long as the process. Throws F0000.
  explicit TlsContext(const TlsConfig& config);

  // For SCRAM's tls-server-end-point binding. Empty when the certificate's signature names no hash.
  const std::string& certificate_hash() const { return certificate_hash_; }
  ssl_ctx_st* native_handle() const { return context_.get(); }

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  std::string certificate_hash_;
};

// The common name in the client's certificate, if it showed one that passed verification.
std::optional<std::string> client_certificate_name(const ssl_st* connection);

// A connection as pg_stat_ssl shows it.
struct TlsFacts {
  std::string version;
  std::string cipher;
  int bits = 0;
  // These are empty unless the client showed a certificate.
  std::string client_name;  // "/O=Shop/CN=robot"
  std::string client_serial;
  std::string issuer_name;
};

TlsFacts facts_of(const ssl_st* connection);

// The server's end of one TLS connection, as a filter of bytes that never touches the socket.
class TlsStream {
 public:
  explicit TlsStream(const TlsContext& context);

  // Both append what is to be sent to `wire`, and return false once the stream is closed or broken.
  bool decrypt(std::string_view received, std::string& plain, std::string& wire);
  bool encrypt(std::string_view plain, std::string& wire);
  void release_buffers();
  ssl_st* native_handle() const { return ssl_.get(); }

 private:
  void take_output(std::string& wire);

  std::shared_ptr<ssl_st> ssl_;
};

}  // namespace sluice
