// The input is a byte for the format, a byte for an option, and a data file, which is sampled and then read.

#include <limits>

#include "connectors/files/cell_converter.h"
#include "target.h"

namespace sluice {
namespace {

using namespace files;

const UrlOptions kOptions[] = {
    {},
    {{"header", "no"}},
    {{"delimiter", ";"}, {"decimal", "comma"}, {"dates", "dmy"}},
    {{"skip", "1"}, {"null", "NA"}, {"totals", "skip"}},
    {{"encoding", "windows-1252"}},
    {{"encoding", "UTF-16LE"}},
    {{"row", "r"}},
    {{"sample_rows", "1"}},
};

void read_from(std::uint64_t offset, const DataFile& file, const Options& options, const TableShape& shape) {
  Cancellation cancellation;
  const std::unique_ptr<RecordReader> reader = open_records(file, options, cancellation);
  if (offset > 0) reader->skip_to(offset);
  while (reader->next(std::numeric_limits<std::uint64_t>::max())) {
    for (std::size_t i = 0; i < reader->names().size(); ++i) {
      const FileColumn* column = shape.find(reader->names()[i]);
      if (column == nullptr) continue;
      ResultBuilder result;
      result.add_column(column->type, column->type);
      CellConverter(column->type, column->conventions, false).append(reader->cells()[i], result.columns().front());
    }
  }
}

}  // namespace

void try_input(std::string_view input) {
  const auto format = static_cast<Format>(take_choice(input, 3));
  const Options options = options_for("t", kOptions[take_choice(input, std::size(kOptions))]);
  const char* const names[] = {"t.csv", "t.json", "t.xml"};
  const bool gzipped = input.starts_with("\x1f\x8b");
  const std::string path = write_own_file(names[static_cast<int>(format)] + std::string(gzipped ? ".gz" : ""), input);
  Cancellation cancellation;
  const FileList files = list_tables(std::filesystem::canonical(path), cancellation).at("t");
  const TableShape shape = infer_shape(files, options, cancellation);
  allow_refusal([&] { read_from(0, files.front(), options, shape); });
  if (format != Format::Xml && !gzipped) read_from(input.size() / 2, files.front(), options, shape);
}

}  // namespace sluice
