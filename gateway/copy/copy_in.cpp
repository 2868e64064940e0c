#include "gateway/copy/copy_in.h"

#include <algorithm>
#include <charconv>

#include "core/codec.h"
#include "core/text/east_asian.h"
#include "core/text/utf8.h"
#include "functions/xml/input.h"
#include "gateway/wire/client_values.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxRowBytes = kMaxMessageBytes;
constexpr std::size_t kBatchBytes = std::size_t{1} << 20U;

using Fields = std::vector<std::optional<std::string>>;

SqlError bad_format(std::string_view message) { return {SqlState::BadCopyFormat, "{}", message}; }

// The bytes of the client's CopyData messages, whose bounds mean nothing.
class CopyBytes {
 public:
  CopyBytes(Client& client, Cancellation& cancellation) : client_(client), cancellation_(cancellation) {}

  // Whether at least `count` bytes are at hand, after waiting for them.
  bool has(std::size_t count) {
    if (count > kMaxRowBytes)
      throw SqlError(SqlState::ProgramLimitExceeded, "a row of COPY exceeds {} MB", kMaxRowBytes >> 20U);
    while (view().size() < count && !done_) receive();
    return view().size() >= count;
  }
  std::string_view view() const { return std::string_view(buffer_).substr(taken_); }
  std::string_view take(std::size_t count) {
    if (!has(count)) throw bad_format("unexpected EOF in COPY data");
    taken_ += count;
    return std::string_view(buffer_).substr(taken_ - count, count);
  }
  template <class T>
  T read() {
    return load_big_endian<T>(take(sizeof(T)).data());
  }
  void skip_rest() {
    while (has(1)) take(view().size());
  }

 private:
  void receive() {
    Message message = client_.await_message(cancellation_);
    switch (message.type()) {
      case 'd': buffer_.erase(0, std::exchange(taken_, 0)).append(message.rest()); break;
      case 'c': done_ = true; break;
      case 'f': throw SqlError(SqlState::QueryCanceled, "COPY from stdin failed: {}", client_.decode(message.string()));
      case 'H':
      case 'S': break;  // drivers send these before they learn that it is a COPY
      default:
        throw SqlError(SqlState::ProtocolViolation, "unexpected message type 0x{:02X} during COPY from stdin",
                       static_cast<unsigned char>(message.type()));
    }
  }

  Client& client_;
  Cancellation& cancellation_;
  std::string buffer_;
  std::size_t taken_ = 0;
  bool done_ = false;
};

// `text` starts after a backslash, and is left after the sequence.
char take_escape(std::string_view& text) {
  const bool hexadecimal = text.starts_with('x');
  const std::string_view digits = hexadecimal ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  if (const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, hexadecimal ? 16 : 8);
      error == std::errc()) {
    text.remove_prefix(static_cast<std::size_t>(end - text.begin()));
    return static_cast<char>(code);
  }
  const char letter = text.front();
  text.remove_prefix(1);
  const std::size_t control = kCopyControlLetters.find(letter);
  return control == std::string_view::npos ? letter : kCopyControls[control];
}

// Both take one field from the front of `line`, and leave its delimiter.
std::string take_text_field(std::string_view& line, const CopyOptions& options) {
  std::string value;
  while (!line.empty() && line.front() != options.delimiter) {
    const char byte = line.front();
    line.remove_prefix(1);
    if (byte != '\\') {
      value += byte;
    } else if (!line.empty()) {
      value += take_escape(line);
    }
  }
  check_utf8(value);
  return value;
}

std::string take_csv_field(std::string_view& line, const CopyOptions& options) {
  std::string value;
  bool in_quotes = false;
  for (; !line.empty() && (in_quotes || line.front() != options.delimiter); line.remove_prefix(1)) {
    if (in_quotes && line.front() == options.escape && line.size() > 1 &&
        (line[1] == options.quote || line[1] == options.escape)) {
      line.remove_prefix(1);
      value += line.front();
    } else if (line.front() == options.quote) {
      in_quotes = !in_quotes;
    } else {
      value += line.front();
    }
  }
  if (in_quotes) throw bad_format("unterminated CSV quoted field");
  return value;
}

class CopyReader : public RowStream {
 public:
  CopyReader(std::span<const Type> column_types, const CopyOptions& options, Client& client, const EvalContext& context)
      : types_(column_types),
        options_(options),
        client_(client),
        context_(context),
        bytes_(client, *context.cancellation) {
    announce_copy(client, 'G', options);
    if (options.binary()) read_binary_header();
    if (options.header != CopyOptions::Header::None) read_header_line();
  }

  std::optional<Batch> next() override {
    std::vector<VectorBuilder> columns(types_.begin(), types_.end());
    Batch batch;
    for (batch_bytes_ = 0; !ended_ && batch.rows < kBatchRows && batch_bytes_ < kBatchBytes;
         batch.rows += ended_ ? 0 : 1) {
      ended_ = !(options_.binary() ? read_binary_row(columns) : read_text_row(columns));
    }
    if (ended_) bytes_.skip_rest();
    if (batch.rows == 0) return std::nullopt;
    for (VectorBuilder& column : columns) batch.columns.push_back(column.finish());
    return batch;
  }

 private:
  void read_binary_header() {
    constexpr std::uint32_t kCriticalFlags = 0xffff0000;
    if (!bytes_.has(kBinaryCopySignature.size()) || bytes_.take(kBinaryCopySignature.size()) != kBinaryCopySignature) {
      throw bad_format("COPY file signature not recognized");
    }
    if ((bytes_.read<std::uint32_t>() & kCriticalFlags) != 0)
      throw bad_format("unrecognized critical flags in COPY file header");
    bytes_.take(bytes_.read<std::uint32_t>());
  }

  bool read_binary_row(std::span<VectorBuilder> columns) {
    const int count = bytes_.has(1) ? bytes_.read<std::int16_t>() : -1;
    if (count == -1 && bytes_.has(1)) throw bad_format("received copy data after EOF marker");
    if (count == -1) return false;
    if (count != static_cast<int>(columns.size()))
      throw bad_format(fmt::format("row field count is {}, expected {}", count, columns.size()));
    for (VectorBuilder& column : columns) {
      const auto length = bytes_.read<std::int32_t>();
      if (length < -1) throw bad_format("invalid field size");
      const auto size = static_cast<std::size_t>(std::max(length, 0));
      length == -1 ? column.append_null()
                   : column.append(read_client_value(bytes_.take(size), true, column.type(), client_, context_));
      batch_bytes_ += size;
    }
    return true;
  }

  // The length of the next line, without its end.
  std::size_t measure_line() {
    bool in_quotes = false;
    std::size_t length = 0;
    for (; bytes_.has(length + 1); ++length) {
      const char byte = bytes_.view()[length];
      if (!in_quotes && (byte == '\n' || byte == '\r')) break;
      const bool escapes =
          options_.csv() ? in_quotes && byte == options_.escape && byte != options_.quote : byte == '\\';
      if (escapes && bytes_.has(length + 2)) {
        ++length;
      } else if (options_.csv() && byte == options_.quote) {
        in_quotes = !in_quotes;
      }
      // The later bytes of a character may look like ASCII.
      for (std::size_t rest = encoded_bytes(options_.encoding, bytes_.view()[length]) - 1;
           rest > 0 && bytes_.has(length + 2); --rest)
        ++length;
    }
    return length;
  }

  // In UTF-8; nullopt at the end of the data.
  std::optional<std::string> read_line() {
    if (!bytes_.has(1)) return std::nullopt;
    std::string line = to_utf8(bytes_.take(measure_line()), options_.encoding);
    if (bytes_.has(1) && bytes_.take(1) == "\r" && bytes_.has(1) && bytes_.view().front() == '\n') bytes_.take(1);
    batch_bytes_ += line.size();
    return line == "\\." ? std::nullopt : std::optional(std::move(line));
  }

  Fields split(std::string_view line) const {
    Fields fields;
    for (bool more = !types_.empty() || !line.empty(); more; line.remove_prefix(more ? 1 : 0)) {
      const std::size_t column = fields.size();
      if (column == types_.size()) throw bad_format("extra data after last expected column");
      const std::string_view start = line;
      std::string value = options_.csv() ? take_csv_field(line, options_) : take_text_field(line, options_);
      const bool written_as_null = start.substr(0, start.size() - line.size()) == options_.null;
      const bool null =
          written_as_null ? !options_.force_not_null[column] : options_.force_null[column] && value == options_.null;
      fields.push_back(null ? std::nullopt : std::optional(std::move(value)));
      more = !line.empty();
    }
    if (fields.size() < types_.size())
      throw bad_format(fmt::format("missing data for column {}", quoted(options_.columns[fields.size()])));
    return fields;
  }

  void read_header_line() {
    const std::optional<std::string> line = read_line();
    ended_ = !line;
    if (options_.header != CopyOptions::Header::Match) return;
    const Fields names = split(line.value_or(""));
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (names[i] == options_.columns[i]) continue;
      throw bad_format(fmt::format("column name mismatch in header line field {}: got {}, expected {}", i + 1,
                                   quoted(names[i].value_or(options_.null)), quoted(options_.columns[i])));
    }
  }

  bool read_text_row(std::span<VectorBuilder> columns) {
    const std::optional<std::string> line = read_line();
    if (!line) return false;
    std::size_t position = 0;
    for (const std::optional<std::string>& field : split(*line)) {
      VectorBuilder& column = columns[position++];
      field ? column.append(checked_if_xml(value_from_text(*field, column.type(), context_), context_))
            : column.append_null();
    }
    return true;
  }

  std::span<const Type> types_;
  const CopyOptions& options_;
  Client& client_;
  const EvalContext& context_;
  CopyBytes bytes_;
  std::size_t batch_bytes_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<RowStream> copy_in(std::span<const Type> column_types, const CopyOptions& options, Client& client,
                                   const EvalContext& context) {
  return std::make_unique<CopyReader>(column_types, options, client, context);
}

}  // namespace sluice
