#include "gateway/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <cstring>

#include "core/error.h"

namespace sluice {
namespace {

constexpr std::size_t kRecordBytes = 16384;

SqlError load_failure(std::string_view what, const std::string& path) {
  const unsigned long code = ERR_get_error();
  const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return {SqlState::ConfigFileError, "could not use TLS {} {}: {}", what, quoted(path),
          reason != nullptr ? reason : "not valid"};
}

// RFC 5929: the signature's own hash, but SHA-256 in place of MD5 and SHA-1.
std::string end_point_hash(X509* certificate) {
  int algorithm = NID_undef;
  X509_get_signature_info(certificate, &algorithm, nullptr, nullptr, nullptr);
  const EVP_MD* digest = algorithm == NID_md5 || algorithm == NID_sha1 ? EVP_sha256() : EVP_get_digestbynid(algorithm);
  unsigned char hash[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  if (digest == nullptr || X509_digest(certificate, digest, hash, &size) != 1) return {};
  return {hash, hash + size};
}

}  // namespace

TlsContext::TlsContext(const std::string& certificate_file, const std::string& key_file)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  if (context == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  // Without this, OpenSSL would ask the terminal for the passphrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()) != 1) {
    throw load_failure("certificate", certificate_file);
  }
  if (SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw load_failure("key", key_file);
  }
  certificate_hash_ = end_point_hash(SSL_CTX_get0_certificate(context));
}

TlsStream::TlsStream(const TlsContext& context) : ssl_(SSL_new(context.context_.get()), SSL_free) {
  if (!ssl_) throw std::bad_alloc();
  SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_accept_state(ssl_.get());
}

bool TlsStream::decrypt(std::string_view received, std::string& plain, std::string& wire) {
  ERR_clear_error();
  BIO_write(SSL_get_rbio(ssl_.get()), received.data(), static_cast<int>(received.size()));
  char record[kRecordBytes];
  int size = 0;
  while ((size = SSL_read(ssl_.get(), record, sizeof record)) > 0) plain.append(record, static_cast<std::size_t>(size));
  const bool open = SSL_get_error(ssl_.get(), size) == SSL_ERROR_WANT_READ;
  ERR_clear_error();
  take_output(wire);
  return open;
}

bool TlsStream::encrypt(std::string_view plain, std::string& wire) {
  // A record at a time, since a memory BIO never shrinks.
  for (std::size_t done = 0; done < plain.size(); done += kRecordBytes) {
    const std::string_view record = plain.substr(done, kRecordBytes);
    if (SSL_write(ssl_.get(), record.data(), static_cast<int>(record.size())) <= 0) {
      ERR_clear_error();
      return false;
    }
    take_output(wire);
  }
  return true;
}

void TlsStream::take_output(std::string& wire) {
  BIO* output = SSL_get_wbio(ssl_.get());
  char* data = nullptr;
  const long size = BIO_get_mem_data(output, &data);
  if (size > 0) wire.append(data, static_cast<std::size_t>(size));
  BIO_reset(output);
}

}  // namespace sluice
