#include "gateway/net/tls.h"

#include <openssl/bn.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <cstring>
#include <ctime>

#include "catalog/login_config.h"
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

struct SelfSigned {
  std::shared_ptr<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  std::shared_ptr<X509> certificate{X509_new(), X509_free};

  SelfSigned() {
    if (!key || !certificate) throw std::bad_alloc();
    constexpr long kDaySeconds = 86'400;
    X509* own = certificate.get();
    X509_set_version(own, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(own), std::time(nullptr));
    X509_gmtime_adj(X509_getm_notBefore(own), -kDaySeconds);
    X509_gmtime_adj(X509_getm_notAfter(own), 3650 * kDaySeconds);
    const unsigned char name[] = "sluice";
    X509_NAME_add_entry_by_NID(X509_get_subject_name(own), NID_commonName, MBSTRING_ASC, name, -1, -1, 0);
    X509_set_issuer_name(own, X509_get_subject_name(own));
    X509_set_pubkey(own, key.get());
    X509_sign(own, key.get(), EVP_sha256());
  }
};

void use_certificate(SSL_CTX* context, const TlsConfig& config) {
  if (config.certificate.empty()) {
    static const SelfSigned own;
    if (SSL_CTX_use_cert_and_key(context, own.certificate.get(), own.key.get(), nullptr, 1) != 1)
      throw load_failure("certificate", "self-signed");
    return;
  }
  if (SSL_CTX_use_certificate_chain_file(context, config.certificate.c_str()) != 1) {
    throw load_failure("certificate", config.certificate);
  }
  if (SSL_CTX_use_PrivateKey_file(context, config.key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    throw load_failure("key", config.key);
  }
}

// A client need not show a certificate, since that is for the host rules to say. A bad one ends the handshake.
void ask_for_certificates(SSL_CTX* context, const TlsConfig& config) {
  if (SSL_CTX_load_verify_file(context, config.client_ca.c_str()) != 1)
    throw load_failure("client CA", config.client_ca);
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(config.client_ca.c_str()));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (config.client_crl.empty()) return;
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  if (X509_load_crl_file(X509_STORE_add_lookup(store, X509_LOOKUP_file()), config.client_crl.c_str(),
                         X509_FILETYPE_PEM) <= 0) {
    throw load_failure("revocation list", config.client_crl);
  }
  X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
}

std::string distinguished_name(const X509_NAME* name) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> text(BIO_new(BIO_s_mem()), BIO_free);
  if (!text) throw std::bad_alloc();
  for (int index = 0; index < X509_NAME_entry_count(name); ++index) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, index);
    BIO_printf(text.get(), "/%s=", OBJ_nid2sn(OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry))));
    ASN1_STRING_print_ex(text.get(), X509_NAME_ENTRY_get_data(entry), ASN1_STRFLGS_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  }
  char* data = nullptr;
  const long size = BIO_get_mem_data(text.get(), &data);
  return {data, data + size};
}

std::string serial_number(const X509* certificate) {
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> number(
      ASN1_INTEGER_to_BN(X509_get0_serialNumber(certificate), nullptr), BN_free);
  char* digits = number ? BN_bn2dec(number.get()) : nullptr;
  std::string text = digits != nullptr ? digits : "";
  OPENSSL_free(digits);
  return text;
}

}  // namespace

TlsContext::TlsContext(const TlsConfig& config) : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  SSL_CTX* context = context_.get();
  if (context == nullptr) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context, 0);
  // Without this, OpenSSL would ask the terminal for the passphrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  use_certificate(context, config);
  if (!config.client_ca.empty()) ask_for_certificates(context, config);
  certificate_hash_ = end_point_hash(SSL_CTX_get0_certificate(context));
}

std::optional<std::string> client_certificate_name(const SSL* connection) {
  const X509* certificate = SSL_get0_peer_certificate(connection);
  if (certificate == nullptr || SSL_get_verify_result(connection) != X509_V_OK) return std::nullopt;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const int index = X509_NAME_get_index_by_NID(subject, NID_commonName, -1);
  if (index < 0 || X509_NAME_get_index_by_NID(subject, NID_commonName, index) >= 0) return std::nullopt;
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, index)));
  if (size < 0) return std::nullopt;
  std::string name(text, text + size);
  OPENSSL_free(text);
  return name;
}

TlsFacts facts_of(const SSL* connection) {
  TlsFacts facts;
  facts.version = SSL_get_version(connection);
  facts.cipher = SSL_get_cipher_name(connection);
  facts.bits = SSL_get_cipher_bits(connection, nullptr);
  if (const X509* certificate = SSL_get0_peer_certificate(connection)) {
    facts.client_name = distinguished_name(X509_get_subject_name(certificate));
    facts.client_serial = serial_number(certificate);
    facts.issuer_name = distinguished_name(X509_get_issuer_name(certificate));
  }
  return facts;
}

TlsStream::TlsStream(const TlsContext& context) : ssl_(SSL_new(context.native_handle()), SSL_free) {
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

// Both BIOs are empty between calls, but keep the room of the most that they ever held.
void TlsStream::release_buffers() {
  if (SSL_is_init_finished(ssl_.get()) != 0) SSL_set_bio(ssl_.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
}

void TlsStream::take_output(std::string& wire) {
  BIO* output = SSL_get_wbio(ssl_.get());
  char* data = nullptr;
  const long size = BIO_get_mem_data(output, &data);
  if (size > 0) wire.append(data, static_cast<std::size_t>(size));
  BIO_reset(output);
}

}  // namespace sluice
