#pragma once

#include <memory>
#include <string>
#include <string_view>

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's names
struct ssl_st;      // NOLINT(readability-identifier-naming)

namespace sluice {

// The server's certificate and key.
class TlsContext {
 public:
  TlsContext(const std::string& certificate_file, const std::string& key_file);  // throws F0000

  // For SCRAM's tls-server-end-point binding. Empty when the certificate's signature names no hash.
  const std::string& certificate_hash() const { return certificate_hash_; }

 private:
  friend class TlsStream;
  std::shared_ptr<ssl_ctx_st> context_;
  std::string certificate_hash_;
};

// The server's end of one TLS connection, as a filter of bytes that never touches the socket.
class TlsStream {
 public:
  explicit TlsStream(const TlsContext& context);

  // Both append what is to be sent to `wire`, and return false once the stream is closed or broken.
  bool decrypt(std::string_view received, std::string& plain, std::string& wire);
  bool encrypt(std::string_view plain, std::string& wire);

 private:
  void take_output(std::string& wire);

  std::shared_ptr<ssl_st> ssl_;
};

}  // namespace sluice
