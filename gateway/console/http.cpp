#include "gateway/console/http.h"

#include <sys/socket.h>

#include <atomic>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "gateway/gateway.h"
#include "gateway/login/authenticator.h"
#include "gateway/net/channel.h"
#include "gateway/net/tls.h"

namespace sluice {
namespace {

namespace http = boost::beast::http;
using Parser = http::request_parser<http::string_body>;

constexpr std::uint32_t kMaxHeaderBytes = 16U << 10U;
constexpr std::size_t kMaxBodyBytes = std::size_t{256} << 10U;
constexpr std::size_t kMaxConnections = 1000;
constexpr std::chrono::seconds kRequestTime{10};   // to send all of the next request
constexpr std::chrono::seconds kResponseTime{60};  // to take all of a response
constexpr char kTlsHandshake = 22;

// The page may load and call only its own files, may not be framed, and may not turn a string into markup.
constexpr std::string_view kProtectiveHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'\r\n"
    "X-Frame-Options: DENY\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "Cache-Control: no-store\r\n";

std::atomic<std::size_t> open_connections = 0;

HttpResponse refusal_of(const boost::system::error_code& error) {
  if (error == http::error::body_limit)
    return {HttpStatus::PayloadTooLarge, fmt::format("A request may have {} kB.", kMaxBodyBytes >> 10U)};
  if (error == http::error::header_limit) return {HttpStatus::HeadersTooLarge, "The headers are too long."};
  return {HttpStatus::BadRequest, error.message()};
}

class HttpConnection : public Conversation {
 public:
  HttpConnection(Gateway& gateway, int descriptor, Peer peer, const HttpHandler& handler)
      : gateway_(gateway), channel_(descriptor), peer_(std::move(peer)), handler_(handler) {
    if (++open_connections > kMaxConnections) deadline_ = {};
  }
  ~HttpConnection() override { --open_connections; }
  HttpConnection(const HttpConnection&) = delete;
  HttpConnection& operator=(const HttpConnection&) = delete;

  Need need() const override { return step_ == Step::AwaitingWorker ? Need::Worker : Need::Moment; }
  Pause resume(const std::function<bool()>& may_linger) override;
  bool due(Instant now) const override { return now >= deadline_; }
  void supervise(Instant /*now*/) override {
    if (channel_.hung_up()) abandoned_.cancel(client_lost());
  }

 private:
  enum class Step : std::uint8_t { Opened, Reading, AwaitingWorker, Responding, Closing };

  void choose_transport();
  void read_request();
  void answer();
  Pause finish_response();
  HttpResponse handle(const Parser::value_type& message);
  void respond(const HttpResponse& response, bool with_body);

  Gateway& gateway_;
  Channel channel_;
  Peer peer_;
  const HttpHandler& handler_;
  Cancellation abandoned_;
  std::optional<Parser> parser_;
  Instant deadline_ = Clock::now() + kRequestTime;
  Step step_ = Step::Opened;
  bool is_last_request_ = false;
};

// Each call reads once and answers at most one request, so that no client can keep the event loop to itself.
Conversation::Pause HttpConnection::resume(const std::function<bool()>& /*may_linger*/) {
  if (step_ == Step::AwaitingWorker) answer();
  if (due(Clock::now())) return Pause::Closed;
  if (step_ == Step::Opened) choose_transport();
  if (step_ == Step::Reading) read_request();
  if (step_ == Step::Closing) {
    channel_.receive(/*linger=*/false);
    channel_.consume(channel_.input().size());
    return channel_.closed() ? Pause::Closed : Pause::ForInput;
  }
  const bool sent = channel_.send();
  if (channel_.closed()) return Pause::Closed;
  if (!sent || step_ == Step::AwaitingWorker) return Pause::ForOutput;  // which a socket is ready for at once
  return step_ == Step::Responding ? finish_response() : Pause::ForInput;
}

// One port serves both, so that a balancer's health checks need no TLS.
void HttpConnection::choose_transport() {
  char first = 0;
  if (recv(channel_.descriptor(), &first, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN) return;
  const std::shared_ptr<const Setup> setup = gateway_.setup();
  if (const TlsContext* tls = setup->authenticator->tls(); tls != nullptr && first == kTlsHandshake)
    channel_.start_tls(*tls);
  step_ = Step::Reading;
}

void HttpConnection::read_request() {
  // Input that no parser has seen was sent along with the last request.
  if (parser_ || channel_.input().empty()) channel_.receive(/*linger=*/false);
  const std::string_view input = channel_.input();
  if (input.empty()) return;
  if (!parser_) {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(kMaxBodyBytes);
    parser_->eager(true);
  }
  boost::system::error_code error;
  channel_.consume(parser_->put(boost::asio::const_buffer(input.data(), input.size()), error));
  // The parser bounds neither a chunk's header nor the trailers.
  if (error == http::error::need_more && channel_.input().size() > kMaxHeaderBytes) error = http::error::header_limit;
  if (error && error != http::error::need_more) {
    is_last_request_ = true;
    respond(refusal_of(error), /*with_body=*/true);
  } else if (parser_->is_done()) {
    step_ = Step::AwaitingWorker;
    if (parser_->get().method() != http::verb::post && parser_->get().count(http::field::authorization) == 0) answer();
  }
}

void HttpConnection::answer() {
  const Parser::value_type& message = parser_->get();
  is_last_request_ = message.version() < 11 || !message.keep_alive();
  respond(handle(message), message.method() != http::verb::head);
  parser_.reset();
}

// Closing a socket with unread input resets it, and the client would lose the refusal of that input.
Conversation::Pause HttpConnection::finish_response() {
  if (is_last_request_) shutdown(channel_.descriptor(), SHUT_WR);
  step_ = is_last_request_ ? Step::Closing : Step::Reading;
  deadline_ = Clock::now() + kRequestTime;
  channel_.release_buffers();
  return channel_.input().empty() ? Pause::ForInput : Pause::ForOutput;
}

HttpResponse HttpConnection::handle(const Parser::value_type& message) {
  const std::string_view target = message.target();
  const TlsStream* tls = channel_.tls();
  try {
    return handler_({.method = message.method() == http::verb::head ? "GET" : message.method_string(),
                     .path = target.substr(0, target.find('?')),
                     .host = message[http::field::host],
                     .origin = message[http::field::origin],
                     .authorization = message[http::field::authorization],
                     .content_type = message[http::field::content_type],
                     .body = message.body(),
                     .peer = peer_,
                     .encrypted = tls != nullptr,
                     .certificate_name = tls != nullptr ? client_certificate_name(tls->native_handle()) : std::nullopt,
                     .abandoned = abandoned_});
  } catch (const HttpResponse& refusal) {
    return refusal;
  } catch (const std::exception& failure) {
    return {HttpStatus::Unavailable, failure.what()};
  }
}

void HttpConnection::respond(const HttpResponse& response, bool with_body) {
  const auto status = static_cast<unsigned>(response.status);
  std::string& out = channel_.output();
  out += fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}", status,
                     std::string_view(http::obsolete_reason(http::int_to_status(status))), response.content_type,
                     response.body.size(), is_last_request_ ? "close" : "keep-alive", kProtectiveHeaders);
  for (const auto& [name, value] : response.headers) out += fmt::format("{}: {}\r\n", name, value);
  out += "\r\n";
  if (with_body) out += response.body;
  step_ = Step::Responding;
  deadline_ = Clock::now() + kResponseTime;
}

}  // namespace

std::unique_ptr<Conversation> make_http_connection(Gateway& gateway, int descriptor, Peer peer,
                                                   const HttpHandler& handler) {
  return std::make_unique<HttpConnection>(gateway, descriptor, std::move(peer), handler);
}

}  // namespace sluice
