#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "core/cancellation.h"
#include "core/spill_file.h"

namespace sluice {

class TlsContext;
class TlsStream;

// What to do about a client that does not read.
struct StallPolicy {
  std::chrono::milliseconds patience;  // before its output goes to disk
  std::size_t spool_limit;
};

// The bytes to and from one client. Owns the socket. Used by one thread at a time, but for hung_up().
class Channel {
 public:
  explicit Channel(int descriptor);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  int descriptor() const { return descriptor_; }
  bool closed() const { return closed_; }
  bool hung_up() const;
  bool readable() const;

  // Sends what was written so far in the clear, and everything later through TLS.
  void start_tls(const TlsContext& context);
  bool encrypted() const { return tls_ != nullptr; }
  const TlsStream* tls() const { return tls_.get(); }

  // What has come and was not consumed. Views of it, consumed or not, last until the next receive().
  std::string_view input() const { return std::string_view(input_).substr(consumed_); }
  void consume(std::size_t bytes) { consumed_ += bytes; }
  // Reads once, and says whether anything came. With `linger` it waits a few milliseconds for that.
  bool receive(bool linger);

  std::string& output() { return output_; }
  // Sends what the socket takes without waiting. True when nothing is left.
  bool send();
  bool backed_up() const { return !wire_.empty(); }
  // Empties output(): to the socket or, when the client stalls, to disk. Throws when the client is gone.
  void flush(Cancellation& cancellation, const StallPolicy& policy);

  void release_buffers();

 private:
  bool seal_output();
  bool send_wire();
  bool spool_output(std::size_t limit);

  int descriptor_;
  bool closed_ = false;
  std::unique_ptr<TlsStream> tls_;
  std::string input_;
  std::size_t consumed_ = 0;
  // Output leaves in this order: wire_, which is encrypted already, then spool_, then output_.
  std::string wire_;
  std::size_t sent_ = 0;
  std::unique_ptr<SpillFile> spool_;
  std::string output_;
};

SqlError client_lost();

}  // namespace sluice
