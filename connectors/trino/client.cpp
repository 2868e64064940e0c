#include "connectors/trino/client.h"

#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "catalog/source_url.h"
#include "connectors/driver/connecting.h"
#include "connectors/driver/source_errors.h"
#include "connectors/trino/trino_driver.h"
#include "connectors/waiting.h"

namespace sluice {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kMaxAnswerBytes = std::size_t{1} << 30U;
constexpr milliseconds kFirstPause{50};  // before a busy server is asked again
constexpr milliseconds kLongestPause{2000};
constexpr std::string_view kOptions[] = {"sslmode", "sslrootcert"};
constexpr std::string_view kTlsModes[] = {"disable", "require", "verify-full"};

std::size_t append_answer(char* bytes, std::size_t /*one*/, std::size_t count, void* answer) noexcept {
  auto& text = *static_cast<std::string*>(answer);
  if (text.size() + count > kMaxAnswerBytes) return 0;
  text.append(bytes, count);
  return count;
}

// Trino takes a password only over TLS.
std::string tls_mode(const SourceUrl& url, bool has_password) {
  if (url.options.contains("sslmode")) return url.options.at("sslmode");
  return has_password || url.options.contains("sslrootcert") ? "verify-full" : "disable";
}

// The server names itself as it knows best, which a proxy makes wrong. And credentials are for the configured host
// alone.
std::string_view path_of(std::string_view uri) {
  const std::size_t scheme = uri.find("://");
  return uri.substr(std::min(uri.find('/', scheme == std::string_view::npos ? 0 : scheme + 3), uri.size()));
}

bool is_busy(long status) { return status == 429 || status == 502 || status == 503 || status == 504; }

}  // namespace

void check_trino_options(const SourceUrl& url) { check_url_options(url, kOptions, kTlsModes); }

struct TrinoClient::Handles {
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
  char error[CURL_ERROR_SIZE] = {};

  std::vector<std::string> header_lines;

  void send_headers(std::string_view session_property) {
    headers.reset();
    const auto add = [&](const std::string& line) {
      headers.reset(curl_slist_append(headers.release(), line.c_str()));
    };
    for (const std::string& line : header_lines) add(line);
    if (!session_property.empty()) add(fmt::format("X-Trino-Session: {}", session_property));
    curl_easy_setopt(easy.get(), CURLOPT_HTTPHEADER, headers.get());
  }
};

TrinoClient::TrinoClient(const SourceConfig& config, const std::optional<std::string>& password)
    : source_(config.name), timeout_(std::min<milliseconds>(silence_limit(config), std::chrono::minutes(2))) {
  [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  const SourceUrl url = parse_url(config.url);
  const std::vector<std::string> path = absl::StrSplit(url.path, '/', absl::SkipEmpty());
  if (url.user.empty() || url.hosts.empty() || path.empty() || path.size() > 2 ||
      (url.user + url.path).find_first_of("\r\n") != std::string::npos) {
    throw source_unreachable(source_, "its URL must be trino://user@host:port/catalog, with or without /schema");
  }
  const std::string tls = tls_mode(url, password.has_value());
  origin_ = (tls == "disable" ? "http://" : "https://") + url.hosts;

  handles_ = std::make_unique<Handles>();
  if (!handles_->multi || !handles_->easy) throw std::bad_alloc();
  handles_->header_lines = {"X-Trino-User: " + url.user,
                            "X-Trino-Catalog: " + path[0],
                            "X-Trino-Source: sluice",
                            "X-Trino-Time-Zone: UTC",
                            "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME",
                            "Content-Type: text/plain; charset=utf-8",
                            "Expect:"};
  if (path.size() == 2) handles_->header_lines.push_back("X-Trino-Schema: " + path[1]);
  if (config.statement_timeout.count() > 0) {
    handles_->header_lines.push_back(
        fmt::format("X-Trino-Session: query_max_run_time={}ms", config.statement_timeout.count()));
  }
  handles_->send_headers({});
  CURL* easy = handles_->easy.get();
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, append_answer);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &answer_);
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, handles_->error);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_PROXY, "");
  curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, 256L << 10U);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(config.connect_timeout.count()));
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, tls == "verify-full" ? 1L : 0L);
  curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, tls == "verify-full" ? 2L : 0L);
  if (!is_local_host(url.hosts.substr(0, url.hosts.rfind(':')))) curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
  if (const auto roots = url.options.find("sslrootcert"); roots != url.options.end()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, (std::filesystem::path(config.folder) / roots->second).c_str());
  }
  if (!password) return;
  curl_easy_setopt(easy, CURLOPT_USERNAME, url.user.c_str());
  curl_easy_setopt(easy, CURLOPT_PASSWORD, password->c_str());
}

TrinoClient::~TrinoClient() = default;

std::string& TrinoClient::submit(const std::string& sql, Cancellation& cancellation,
                                 std::string_view session_property) {
  handles_->send_headers(session_property);
  return exchange("/v1/statement", &sql, cancellation);
}

std::string& TrinoClient::get(std::string_view uri, Cancellation& cancellation) {
  return exchange(uri, nullptr, cancellation);
}

void TrinoClient::cancel(std::string_view uri) noexcept {
  try {
    Cancellation never;
    transfer("DELETE", uri, nullptr, never, std::chrono::seconds(2));
  } catch (const std::exception&) {
    return;  // the server drops a query that nobody asks after
  }
}

SqlError TrinoClient::lost(std::string_view reason) const {
  return connected_ ? connection_lost(source_, reason) : source_unreachable(source_, reason);
}

std::string& TrinoClient::exchange(std::string_view uri, const std::string* body, Cancellation& cancellation) {
  const Deadline deadline = deadline_after(timeout_);
  const auto ask = [&] { return transfer(body != nullptr ? "POST" : "GET", uri, body, cancellation, timeout_); };
  long status = ask();
  for (milliseconds pause = kFirstPause; is_busy(status) && pause <= time_until(deadline);
       pause = std::min(pause * 2, kLongestPause)) {
    cancellation.wait_for(-1, 0, pause);
    status = ask();
  }
  if (status == 200) return answer_;
  const std::string reason =
      fmt::format("HTTP status {}: {}", status, answer_.starts_with('<') ? "" : answer_.substr(0, 200));
  if (status == 401) throw PasswordRejected(source_unreachable(source_, reason));
  if (status == 404 || status == 410) throw lost(reason);
  throw source_error(source_, SqlState::SourceError, reason);
}

long TrinoClient::transfer(const char* method, std::string_view uri, const std::string* body,
                           Cancellation& cancellation, milliseconds timeout) {
  CURL* easy = handles_->easy.get();
  CURLM* multi = handles_->multi.get();
  curl_easy_setopt(easy, CURLOPT_URL, (origin_ + std::string(path_of(uri))).c_str());
  curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L);
  if (body != nullptr) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body->size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body->data());
  }
  curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, method);
  curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
  answer_.clear();
  handles_->error[0] = '\0';

  const Cancellation::Subscription subscription(cancellation, [multi] { curl_multi_wakeup(multi); });
  curl_multi_add_handle(multi, easy);
  int running = 1;
  while (curl_multi_perform(multi, &running) == CURLM_OK && running > 0 && !cancellation.cancelled()) {
    curl_multi_poll(multi, nullptr, 0, 1000, nullptr);
  }
  const CURLMsg* done = curl_multi_info_read(multi, &running);
  const CURLcode result = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
  curl_multi_remove_handle(multi, easy);
  if (result != CURLE_OK) {
    cancellation.check();
    throw lost(handles_->error[0] != '\0' ? handles_->error : curl_easy_strerror(result));
  }
  long status = 0;
  curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

}  // namespace sluice
