#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/eval_context.h"
#include "core/vector.h"
#include "gateway/wire/client.h"

namespace sluice {

// Turns batches into the messages that carry their rows.
class RowWriter {
 public:
  // Everything given outlives the writer.
  RowWriter(Client& client, std::span<const ResultColumn> columns, const Formats& formats, const EvalContext& context);
  virtual ~RowWriter() = default;

  // A vector of type Unknown holds its column's text, in the default styles.
  void write(const Batch& batch, Cancellation& cancellation);

 protected:
  // Some rows of one column, printed.
  struct Cells {
    const std::string_view* values;
    const std::uint8_t* nulls;  // may be null

    bool is_null(std::size_t row) const { return nulls != nullptr && nulls[row] != 0; }
  };

  // Writes messages with a count of fields and the length of each: DataRow, or the CopyData of binary COPY.
  void write_counted(char message_type, std::span<const Cells> columns, std::size_t rows);
  virtual void write_rows(std::span<const Cells> columns, std::size_t rows) { write_counted('D', columns, rows); }
  // Whether text cells come in the client's character set, rather than in UTF-8.
  virtual bool converts_cells() const { return client_.converts(); }
  Client& client() const { return client_; }

 private:
  struct Printed;
  Cells print(std::size_t column, const Vector& vector, std::size_t first, std::size_t rows, Printed& printed) const;

  Client& client_;
  std::span<const ResultColumn> columns_;
  const Formats& formats_;
  const EvalContext& context_;
  bool default_styles_;
};

}  // namespace sluice
