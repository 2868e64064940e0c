#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <string>

#include "core/codec.h"
#include "core/compare.h"
#include "core/error.h"

namespace sluice {
namespace {

using namespace std::string_view_literals;

std::string to_binary(const Value& value) {
  std::string bytes;
  codec_for(value.type()).write_binary(value.datum(), value.type(), {}, bytes);
  return bytes;
}

SqlState state_of_reading(std::string_view bytes, Type type) {
  try {
    value_from_binary(bytes, type);
  } catch (const SqlError& error) {
    return error.state();
  }
  return SqlState::Success;
}

std::string random_decimal(std::mt19937_64& random) {
  const auto digits = [&](std::size_t most) {
    std::string text(1 + random() % most, '0');
    for (char& digit : text) digit = "0000123456789"[random() % 13];
    return text;
  };
  const std::size_t most = random() % 2 == 0 ? 10 : 30;
  return (random() % 2 == 0 ? "-" : "") + digits(most) + (random() % 4 == 0 ? "" : "." + digits(most));
}

TEST(ScalarCodec, NumericsSurviveBothFormats) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 20000; ++round) {
    const Value value = value_from_text(random_decimal(random), types::Numeric);
    ASSERT_TRUE(value_from_text(to_text(value), types::Numeric).identical(value)) << to_text(value);
    ASSERT_TRUE(value_from_binary(to_binary(value), types::Numeric).identical(value)) << to_text(value);
  }
}

TEST(ScalarCodec, EqualNumericsHashAlike) {
  std::mt19937_64 random(2);
  const Ordering& ordering = ordering_for(types::Numeric);
  for (int round = 0; round < 5000; ++round) {
    const std::string text = random_decimal(random);
    const std::string zeros = (text.find('.') == std::string::npos ? "." : "") + std::string(random() % 40, '0');
    const Value value = value_from_text(text, types::Numeric);
    const Value padded = value_from_text(text + zeros, types::Numeric);
    ASSERT_EQ(compare(value, padded), 0) << text;
    ASSERT_EQ(ordering.hash(value.datum(), types::Numeric), ordering.hash(padded.datum(), types::Numeric)) << text;
  }
}

TEST(ScalarCodec, FloatsReadBackWithAllTheirBits) {
  std::mt19937_64 random(3);
  for (int round = 0; round < 20000; ++round) {
    const auto number = std::bit_cast<double>(random());
    if (std::isnan(number)) continue;
    ASSERT_EQ(value_from_text(to_text(Value::real(number)), types::Float8).as<double>(), number);
  }
}

TEST(ScalarCodec, RefusesMalformedBinaryValues) {
  EXPECT_EQ(state_of_reading("\0\0\1"sv, types::Int4), SqlState::ProtocolViolation);
  EXPECT_EQ(state_of_reading("\0\0\1"sv, types::Int2), SqlState::InvalidBinaryRepresentation);
  EXPECT_EQ(state_of_reading("short", types::Uuid), SqlState::ProtocolViolation);
  EXPECT_EQ(state_of_reading("\0\2\0\0\0\0\0\0\0\1"sv, types::Numeric), SqlState::ProtocolViolation);
  EXPECT_EQ(state_of_reading("\0\1\0\0\0\0\0\0\x27\x10"sv, types::Numeric), SqlState::InvalidBinaryRepresentation);
  EXPECT_EQ(state_of_reading("\0\0\0\0\x12\0\0\0"sv, types::Numeric), SqlState::InvalidBinaryRepresentation);
  EXPECT_EQ(state_of_reading("\0\0\0\0\0\0\x40\0"sv, types::Numeric), SqlState::InvalidBinaryRepresentation);
}

TEST(ScalarCodec, CutsBinaryDigitsThatTheScaleHides) {
  EXPECT_EQ(to_text(value_from_binary("\0\3\0\0\0\0\0\1\0\1\x27\x0f\x27\x0f"sv, types::Numeric)), "1.9");
}

}  // namespace
}  // namespace sluice
