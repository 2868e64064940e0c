#include "gateway/wire/row_writer.h"

#include <algorithm>
#include <cstring>

#include "core/codec.h"
#include "gateway/wire/client_values.h"

namespace sluice {
namespace {

// Few enough rows for their messages to stay in the processor's cache while they are filled column by column.
constexpr std::size_t kSliceRows = 128;
constexpr std::size_t kFlushWithinBatch = std::size_t{128} << 10U;
constexpr std::size_t kFlushAfterBatch = std::size_t{8} << 10U;
constexpr std::size_t kMaxRowBytes = std::size_t{1} << 30U;
constexpr std::size_t kKeptScratchBytes = std::size_t{64} << 10U;
constexpr std::size_t kRowHeaderBytes = kMessageHeaderBytes + sizeof(std::uint16_t);
constexpr std::size_t kCellHeaderBytes = 4;

template <class Word>
void copy_ends(char* to, const char* from, std::size_t size) {
  std::memcpy(to, from, sizeof(Word));
  std::memcpy(to + size - sizeof(Word), from + size - sizeof(Word), sizeof(Word));
}

// Most cells are a few bytes, for which a call of memcpy costs more than the copying.
void copy_cell(char* to, std::string_view cell) {
  const std::size_t size = cell.size();
  if (size > 16) {
    std::memcpy(to, cell.data(), size);
  } else if (size >= 8) {
    copy_ends<std::uint64_t>(to, cell.data(), size);
  } else if (size >= 4) {
    copy_ends<std::uint32_t>(to, cell.data(), size);
  } else if (size > 0) {
    to[0] = cell[0];
    to[size / 2] = cell[size / 2];
    to[size - 1] = cell[size - 1];
  }
}

}  // namespace

struct RowWriter::Printed {
  std::string bytes;
  std::string_view values[kSliceRows];
};

RowWriter::RowWriter(Client& client, std::span<const ResultColumn> columns, const Formats& formats,
                     const EvalContext& context)
    : client_(client),
      columns_(columns),
      formats_(formats),
      context_(context),
      default_styles_(prints_by_default(columns, context)) {}

void RowWriter::write(const Batch& batch, Cancellation& cancellation) {
  thread_local std::vector<Printed> printed;
  thread_local std::vector<Cells> cells;
  if (printed.size() < columns_.size()) printed.resize(columns_.size());
  cells.resize(columns_.size());
  for (std::size_t first = 0; first < batch.rows; first += kSliceRows) {
    const std::size_t rows = std::min(kSliceRows, batch.rows - first);
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = print(i, batch.columns[i], first, rows, printed[i]);
    write_rows(cells, rows);
    client_.flush_beyond(first + rows < batch.rows ? kFlushWithinBatch : kFlushAfterBatch, cancellation);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (printed[i].bytes.capacity() > kKeptScratchBytes) std::string().swap(printed[i].bytes);
  }
}

RowWriter::Cells RowWriter::print(std::size_t column, const Vector& vector, std::size_t first, std::size_t rows,
                                  Printed& printed) const {
  const Type type = columns_[column].column.type;
  const bool binary = formats_.binary(column);
  const bool as_text = vector.type().is(TypeId::Unknown) && !type.is(TypeId::Unknown);
  const bool convert = converts_cells() && (!binary || binary_form_is_text(type));
  const std::uint8_t* nulls = vector.may_have_nulls() ? vector.nulls() + first : nullptr;
  if (!convert && (is_string(type) || (as_text && !binary && default_styles_))) {
    return {vector.values<std::string_view>() + first, nulls};
  }

  const Codec& codec = codec_for(type);
  const Codec::Writer write_value = binary ? codec.write_binary : codec.write_text;
  std::size_t ends[kSliceRows];
  Arena arena;
  printed.bytes.clear();
  for (std::size_t row = 0; row < rows; ++row) {
    if (const std::size_t start = printed.bytes.size(); !vector.is_null(first + row)) {
      Datum datum = vector.datum(first + row);
      if (as_text) datum = codec.read_text(datum.as<std::string_view>(), type, {}, arena);
      write_value(datum, type, context_, printed.bytes);
      if (convert) {
        printed.bytes.replace(start, std::string::npos, client_.encode(std::string_view(printed.bytes).substr(start)));
      } else if (binary && client_.converts()) {
        check_binary_container(datum, type, context_);
      }
    }
    ends[row] = printed.bytes.size();
  }
  for (std::size_t row = 0, start = 0; row < rows; start = ends[row++]) {
    printed.values[row] = {printed.bytes.data() + start, ends[row] - start};
  }
  return {printed.values, nulls};
}

void RowWriter::write_counted(char message_type, std::span<const Cells> columns, std::size_t rows) {
  std::size_t sizes[kSliceRows];
  std::fill_n(sizes, rows, kRowHeaderBytes + kCellHeaderBytes * columns.size());
  for (const Cells cells : columns) {
    for (std::size_t row = 0; row < rows; ++row) sizes[row] += cells.is_null(row) ? 0 : cells.values[row].size();
  }
  std::size_t total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (sizes[row] > kMaxRowBytes) throw SqlError(SqlState::ProgramLimitExceeded, "a row of the result exceeds 1 GB");
    total += sizes[row];
  }

  std::string& out = client_.channel().output();
  out.resize(out.size() + total);
  char* places[kSliceRows];
  char* message = out.data() + out.size() - total;
  for (std::size_t row = 0; row < rows; message += sizes[row++]) {
    message[0] = message_type;
    store_big_endian<std::uint32_t>(message + 1, static_cast<std::uint32_t>(sizes[row] - 1));
    store_big_endian<std::uint16_t>(message + kMessageHeaderBytes, static_cast<std::uint16_t>(columns.size()));
    places[row] = message + kRowHeaderBytes;
  }
  for (const Cells cells : columns) {
    for (std::size_t row = 0; row < rows; ++row) {
      const bool null = cells.is_null(row);
      const std::string_view cell = null ? std::string_view() : cells.values[row];
      char* place = places[row];
      places[row] = place + kCellHeaderBytes + cell.size();
      store_big_endian<std::int32_t>(place, null ? -1 : static_cast<std::int32_t>(cell.size()));
      copy_cell(place + kCellHeaderBytes, cell);
    }
  }
}

}  // namespace sluice
