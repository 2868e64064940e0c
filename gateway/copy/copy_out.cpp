#include "gateway/copy/copy_out.h"

#include <algorithm>
#include <array>

#include "gateway/wire/row_writer.h"

namespace sluice {
namespace {

class CopyWriter : public RowWriter {
 public:
  CopyWriter(Client& client, std::span<const ResultColumn> columns, const Formats& formats, const EvalContext& context,
             const CopyOptions& options)
      : RowWriter(client, columns, formats, context), options_(options) {
    const std::string special = options.csv() ? std::string{options.quote, '\n', '\r'} : "\\\b\f\n\r\t\v";
    for (const char byte : special + options.delimiter) special_[static_cast<unsigned char>(byte)] = true;
  }

  void write_header() {
    line_.clear();
    for (const std::string& name : options_.columns) {
      if (&name != options_.columns.data()) line_ += options_.delimiter;
      append_field(name, false);
    }
    send_line();
  }

  void write_trailer() {
    const std::size_t start = client().channel().output().size();
    client().reply('d').add<std::int16_t>(-1);
    sign_first_message(start);
  }

 private:
  bool converts_cells() const override { return options_.binary() && client().converts(); }

  void write_rows(std::span<const Cells> columns, std::size_t rows) override {
    if (options_.binary()) {
      const std::size_t start = client().channel().output().size();
      write_counted('d', columns, rows);
      return sign_first_message(start);
    }
    for (std::size_t row = 0; row < rows; ++row) {
      line_.clear();
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (i > 0) line_ += options_.delimiter;
        if (columns[i].is_null(row)) {
          line_ += options_.null;
        } else {
          append_field(columns[i].values[row], options_.force_quote[i]);
        }
      }
      send_line();
    }
  }

  // Some readers expect the binary header in one message with what follows it, as PostgreSQL sends it.
  void sign_first_message(std::size_t start) {
    if (std::exchange(signed_, true)) return;
    std::string& out = client().channel().output();
    std::string header(kBinaryCopySignature);
    header.append(8, '\0');
    char* length = &out[start + 1];
    store_big_endian<std::uint32_t>(length,
                                    static_cast<std::uint32_t>(load_big_endian<std::uint32_t>(length) + header.size()));
    out.insert(start + kMessageHeaderBytes, header);
  }

  bool is_special(char byte) const { return special_[static_cast<unsigned char>(byte)]; }

  void append_field(std::string_view text, bool force_quote) {
    const bool special = std::any_of(text.begin(), text.end(), [this](char byte) { return is_special(byte); });
    if (!options_.csv()) {
      special ? append_escaped(text) : void(line_ += text);
    } else if (special || force_quote || text == options_.null || (options_.columns.size() == 1 && text == "\\.")) {
      append_quoted(text);
    } else {
      line_ += text;
    }
  }

  void append_escaped(std::string_view text) {
    for (const char byte : text) {
      if (is_special(byte)) line_ += '\\';
      const std::size_t control = kCopyControls.find(byte);
      line_ += control == std::string_view::npos ? byte : kCopyControlLetters[control];
    }
  }

  void append_quoted(std::string_view text) {
    line_ += options_.quote;
    for (const char byte : text) {
      if (byte == options_.quote || byte == options_.escape) line_ += options_.escape;
      line_ += byte;
    }
    line_ += options_.quote;
  }

  void send_line() {
    line_ += '\n';
    if (options_.encoding != Encoding::Utf8) line_ = from_utf8(line_, options_.encoding);
    client().reply('d').bytes(line_);
  }

  const CopyOptions& options_;
  std::array<bool, 256> special_ = {};
  std::string line_;
  bool signed_ = false;
};

}  // namespace

std::uint64_t copy_out(RowStream& rows, std::span<const ResultColumn> columns, const CopyOptions& options,
                       Client& client, const EvalContext& context) {
  announce_copy(client, 'H', options);
  const Formats formats(options.binary());
  CopyWriter writer(client, columns, formats, context, options);
  if (options.header != CopyOptions::Header::None) writer.write_header();
  std::uint64_t count = 0;
  while (const std::optional<Batch> batch = rows.next()) {
    writer.write(*batch, *context.cancellation);
    count += batch->rows;
  }
  if (options.binary()) writer.write_trailer();
  client.reply('c');
  return count;
}

}  // namespace sluice
