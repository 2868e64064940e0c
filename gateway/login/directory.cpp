#include "gateway/login/directory.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <ldap.h>
#include <openssl/x509.h>
#include <poll.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "core/error.h"

namespace sluice {
namespace {

struct Entry {
  std::string dn;
  std::vector<std::string> values;
};

// \XX stands for a byte both in a filter (RFC 4515) and in a name (RFC 4514).
std::string escaped(std::string_view text) {
  std::string result;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool plain =
        absl::ascii_isalnum(byte) || byte >= 0x80 || std::string_view("-._@").find(character) != std::string_view::npos;
    result += plain ? std::string(1, character) : fmt::format("\\{:02x}", byte);
  }
  return result;
}

std::string filled(const std::string& pattern, std::string_view user, std::string_view dn = {}) {
  return absl::StrReplaceAll(pattern, {{"{user}", escaped(user)}, {"{dn}", escaped(dn)}});
}

// A directory ignores case, spare blanks and Unicode's variant forms. Only one spelling of a name is let through, or a
// user could slip out of the rules, profiles and policies that name them.
bool is_plain_spelling(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::Normalizer2* const folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  std::string trimmed = name;
  absl::RemoveExtraAsciiWhitespace(&trimmed);
  const bool printable = std::none_of(name.begin(), name.end(), absl::ascii_iscntrl);
  return printable && trimmed == name && folding != nullptr && folding->isNormalizedUTF8(name, status) != 0;
}

ber_slen_t read_in_time(Sockbuf_IO_Desc* layer, void* buffer, ber_len_t size) {
  const auto* timeout = static_cast<const timeval*>(layer->sbiod_pvt);
  pollfd watched = {-1, POLLIN, 0};
  ber_sockbuf_ctrl(layer->sbiod_sb, LBER_SB_OPT_GET_FD, &watched.fd);
  if (poll(&watched, 1, static_cast<int>(timeout->tv_sec * 1000 + timeout->tv_usec / 1000)) > 0)
    return LBER_SBIOD_READ_NEXT(layer, buffer, size);
  errno = ETIMEDOUT;
  return -1;
}

// A layer between the socket and TLS, whose handshake libldap's own timeouts do not reach. Its argument is a timeval.
Sockbuf_IO timed_reads = {
    [](Sockbuf_IO_Desc* layer, void* timeout) {
      layer->sbiod_pvt = timeout;
      return 0;
    },
    nullptr,
    [](Sockbuf_IO_Desc* layer, int option, void* value) { return LBER_SBIOD_CTRL_NEXT(layer, option, value); },
    read_in_time,
    [](Sockbuf_IO_Desc* layer, void* buffer, ber_len_t size) { return LBER_SBIOD_WRITE_NEXT(layer, buffer, size); },
    nullptr,
};

// One connection to one server. Its calls throw when the server gives no answer.
class Directory {
 public:
  Directory(const LdapConfig& config, const std::string& url);

  bool bind(const std::string& dn, const std::string& password);  // false when they are refused
  void bind_for_search();
  std::vector<Entry> search(const std::string& base, const std::string& filter, const std::string& attribute);

 private:
  void set(int option, const void* value) const { check(ldap_set_option(handle_.get(), option, value), "set-up"); }
  void check(int status, std::string_view step) const;
  void require_verified_tls() const;
  void limit_waits();

  const LdapConfig& config_;
  const std::string& url_;
  timeval timeout_;
  ldap_conncb on_connect_ = {};
  std::shared_ptr<LDAP> handle_;
};

Directory::Directory(const LdapConfig& config, const std::string& url)
    : config_(config), url_(url), timeout_{config.timeout.count() / 1000, config.timeout.count() % 1000 * 1000} {
  // libldap sets up its globals on first use, without a lock.
  [[maybe_unused]] static const int initialised = ldap_set_option(nullptr, LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
  LDAP* handle = nullptr;
  check(ldap_initialize(&handle, url.c_str()), "set-up");
  handle_.reset(handle, [](LDAP* open) { ldap_unbind_ext(open, nullptr, nullptr); });
  const int version = LDAP_VERSION3;
  set(LDAP_OPT_PROTOCOL_VERSION, &version);
  set(LDAP_OPT_REFERRALS, LDAP_OPT_OFF);
  limit_waits();
  const bool starts_plain = url.starts_with("ldap:");
  if (!starts_plain || config.start_tls) require_verified_tls();
  if (starts_plain && config.start_tls) check(ldap_start_tls_s(handle, nullptr, nullptr), "StartTLS");
}

void Directory::limit_waits() {
  set(LDAP_OPT_NETWORK_TIMEOUT, &timeout_);
  set(LDAP_OPT_TIMEOUT, &timeout_);
  on_connect_.lc_arg = &timeout_;
  on_connect_.lc_add = [](LDAP*, Sockbuf* buffer, LDAPURLDesc*, sockaddr*, ldap_conncb* self) {
    return ber_sockbuf_add_io(buffer, &timed_reads, LBER_SBIOD_LEVEL_PROVIDER + 1, self->lc_arg);
  };
  on_connect_.lc_del = [](LDAP*, Sockbuf*, ldap_conncb*) {};
  set(LDAP_OPT_CONNECT_CB, &on_connect_);
}

void Directory::require_verified_tls() const {
  const int demand = LDAP_OPT_X_TLS_DEMAND;
  const int least_version = LDAP_OPT_X_TLS_PROTOCOL_TLS1_2;
  const int as_server = 0;
  set(LDAP_OPT_X_TLS_REQUIRE_CERT, &demand);
  set(LDAP_OPT_X_TLS_PROTOCOL_MIN, &least_version);
  set(LDAP_OPT_X_TLS_CACERTFILE, config_.ca.empty() ? X509_get_default_cert_file() : config_.ca.c_str());
  check(ldap_set_option(handle_.get(), LDAP_OPT_X_TLS_NEWCTX, &as_server) == 0 ? LDAP_SUCCESS : LDAP_LOCAL_ERROR,
        "reading the CA file");
}

void Directory::check(int status, std::string_view step) const {
  if (status == LDAP_SUCCESS) return;
  throw SqlError(SqlState::ConnectionFailure, "directory {}: {} failed: {}", url_, step, ldap_err2string(status));
}

bool Directory::bind(const std::string& dn, const std::string& password) {
  std::string secret = password;
  berval credentials = {secret.size(), secret.data()};
  const int status =
      ldap_sasl_bind_s(handle_.get(), dn.c_str(), LDAP_SASL_SIMPLE, &credentials, nullptr, nullptr, nullptr);
  if (LDAP_API_ERROR(status) || status == LDAP_BUSY || status == LDAP_UNAVAILABLE) check(status, "bind");
  return status == LDAP_SUCCESS;
}

void Directory::bind_for_search() {
  if (!config_.bind_dn.empty() && !bind(config_.bind_dn, config_.bind_password))
    check(LDAP_INVALID_CREDENTIALS, "bind as bind_dn");
}

std::vector<Entry> Directory::search(const std::string& base, const std::string& filter, const std::string& attribute) {
  std::string wanted = attribute;
  char* attributes[] = {wanted.data(), nullptr};
  LDAPMessage* answer = nullptr;
  const int status = ldap_search_ext_s(handle_.get(), base.c_str(), LDAP_SCOPE_SUBTREE, filter.c_str(), attributes, 0,
                                       nullptr, nullptr, &timeout_, LDAP_NO_LIMIT, &answer);
  const std::shared_ptr<LDAPMessage> owner(answer, ldap_msgfree);
  check(status, "search");
  std::vector<Entry> entries;
  for (LDAPMessage* found = ldap_first_entry(handle_.get(), answer); found != nullptr;
       found = ldap_next_entry(handle_.get(), found)) {
    const std::shared_ptr<char> dn(ldap_get_dn(handle_.get(), found), ldap_memfree);
    if (!dn) check(LDAP_DECODING_ERROR, "search");
    Entry& entry = entries.emplace_back(Entry{dn.get(), {}});
    const std::shared_ptr<berval*> values(ldap_get_values_len(handle_.get(), found, attribute.c_str()),
                                          ldap_value_free_len);
    for (berval** value = values.get(); value != nullptr && *value != nullptr; ++value)
      entry.values.emplace_back((*value)->bv_val, (*value)->bv_len);
  }
  return entries;
}

std::optional<std::vector<std::string>> ask_server(const LdapConfig& config, const std::string& url,
                                                   const std::string& user, const std::string& password) {
  Directory directory(config, url);
  std::string dn = filled(config.user_dn, user);
  if (config.users) {
    directory.bind_for_search();
    const auto found = directory.search(config.users->base, filled(config.users->filter, user), LDAP_NO_ATTRS);
    if (found.size() != 1) return std::nullopt;
    dn = found.front().dn;
  }
  if (dn.empty() || !directory.bind(dn, password)) return std::nullopt;

  std::vector<std::string> groups;
  if (!config.groups) return groups;
  directory.bind_for_search();
  for (const Entry& group :
       directory.search(config.groups->base, filled(config.groups->filter, user, dn), config.group_attribute)) {
    groups.insert(groups.end(), group.values.begin(), group.values.end());
  }
  return groups;
}

}  // namespace

std::optional<std::vector<std::string>> groups_in_directory(const LdapConfig& config, const std::string& user,
                                                            const std::string& password) {
  // A bind without a password is anonymous, and a server may well accept it.
  if (password.empty() || !is_plain_spelling(user)) return std::nullopt;
  for (const std::string& url : config.urls) {
    try {
      return ask_server(config, url, user, password);
    } catch (const SqlError&) {
      if (&url == &config.urls.back()) throw;
    }
  }
  return std::nullopt;
}

}  // namespace sluice
