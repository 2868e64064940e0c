#include "core/spill_file.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "core/codec.h"
#include "core/error.h"

namespace sluice {
namespace {

Vector column_of(Type type, std::initializer_list<const char*> texts) {
  VectorBuilder builder(type);
  for (const char* text : texts) builder.append(text != nullptr ? value_from_text(text, type) : Value::null(type));
  return builder.finish();
}

Batch every_physical_type() {
  return {
      {column_of(types::Int8, {"1", nullptr, "-9223372036854775808"}), column_of(types::Float8, {"-0", "NaN", "0.1"}),
       column_of(types::Numeric, {"-123456789012345678901234567890.5", nullptr, "1.50"}),
       column_of(types::Interval, {"1 mon", "-2 days", nullptr}), column_of(types::Text, {"", nullptr, "é"})},
      3};
}

void expect_identical(const Batch& read, const Batch& written) {
  ASSERT_EQ(read.rows, written.rows);
  ASSERT_EQ(read.columns.size(), written.columns.size());
  for (std::size_t column = 0; column < read.columns.size(); ++column) {
    for (std::size_t row = 0; row < read.rows; ++row) {
      EXPECT_TRUE(read.columns[column].value(row).identical(written.columns[column].value(row)))
          << column << ", " << row;
    }
  }
}

TEST(SpillFile, GivesBackWhatWasWritten) {
  const Batch whole = every_physical_type();
  SpillFile file;
  for (const Batch& batch : {whole, whole.slice(1, 2), whole.slice(0, 0), Batch{{}, 7}}) {
    file.append(batch);
    expect_identical(file.read_next().value(), batch);
  }
  EXPECT_FALSE(file.read_next());
  expect_identical(file.read(0), whole);
}

TEST(SpillFile, HasNoNameAndKeepsToTheQuota) {
  const std::filesystem::path folder = testing::TempDir() + "spill_file_test";
  std::filesystem::create_directory(folder);
  configure_spilling({folder}, 300);
  {
    SpillFile file;
    file.append(every_physical_type());
    EXPECT_TRUE(std::filesystem::is_empty(folder));
    EXPECT_THROW(file.append(every_physical_type()), SqlError);
    EXPECT_EQ(spilled_bytes(), file.bytes());
  }
  EXPECT_EQ(spilled_bytes(), 0);
  configure_spilling({}, 0);
  std::filesystem::remove(folder);
}

}  // namespace
}  // namespace sluice
