#include <openssl/evp.h>

#include <array>
#include <bit>
#include <memory>

#include "core/big_endian.h"
#include "core/collation.h"
#include "core/error.h"
#include "core/text/strings.h"
#include "functions/kernel/row_kernel.h"
#include "functions/text/families.h"

namespace sluice {
namespace {

using namespace types;
using std::int64_t;
using std::string_view;
using std::uint32_t;

// The result is raw for a bytea, and in hexadecimal for text.
template <const EVP_MD* (*Algorithm)()>
Vector digest(const KernelCall& call) {
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, EVP_MD_get0_name(Algorithm()), nullptr);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Vector result = strict_result(call);
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  for (std::size_t row = 0; row < call.rows; ++row) {
    if (result.is_null(row)) continue;
    const auto input = call.arguments[0].get<string_view>(row);
    unsigned size = 0;
    if (!state || EVP_DigestInit_ex(state.get(), algorithm, nullptr) != 1 ||
        EVP_DigestUpdate(state.get(), input.data(), input.size()) != 1 ||
        EVP_DigestFinal_ex(state.get(), bytes.data(), &size) != 1) {
      throw SqlError(SqlState::InternalError, "could not compute {} hash", EVP_MD_get0_name(Algorithm()));
    }
    const string_view raw(reinterpret_cast<const char*>(bytes.data()), size);
    TextBuffer hex;
    if (call.result_type.is(TypeId::Text)) append_hex(raw, hex);
    result.set(row, Datum::of(result.arena().store(hex.empty() ? raw : string_view(hex))));
  }
  return result;
}

// Bob Jenkins's lookup3, with PostgreSQL's starting value and its placing of the last bytes. Queries use it to take
// samples and make buckets, so it gives what a little-endian PostgreSQL does.
class Lookup3 {
 public:
  Lookup3(string_view bytes, std::uint64_t seed) {
    words_.fill(kStart + static_cast<uint32_t>(bytes.size()));
    if (seed != 0) {
      words_[0] += static_cast<uint32_t>(seed >> 32U);
      words_[1] += static_cast<uint32_t>(seed);
      mix();
    }
    for (; bytes.size() >= kBlockBytes; bytes.remove_prefix(kBlockBytes)) {
      add_block(bytes.data());
      mix();
    }
    // The lowest byte of the last word is left free.
    for (std::size_t i = 0; i < bytes.size(); ++i) add_byte(i < 8 ? i : i + 1, bytes[i]);
    finish();
  }

  std::uint64_t value() const { return std::uint64_t{words_[1]} << 32U | words_[2]; }

 private:
  static constexpr uint32_t kStart = 0x9e3779b9 + 3923095;
  static constexpr std::size_t kBlockBytes = 12;

  void add_byte(std::size_t place, char byte) {
    words_[place / 4] += uint32_t{static_cast<unsigned char>(byte)} << (8 * (place % 4));
  }

  void add_block(const char* block) {
    for (std::size_t i = 0; i < words_.size(); ++i)
      words_[i] += __builtin_bswap32(load_big_endian<uint32_t>(block + 4 * i));
  }

  void mix() {
    const auto round = [](uint32_t& word, uint32_t next, uint32_t& last, int rotation) {
      word = (word - last) ^ std::rotl(last, rotation);
      last += next;
    };
    auto& [a, b, c] = words_;
    round(a, b, c, 4);
    round(b, c, a, 6);
    round(c, a, b, 8);
    round(a, b, c, 16);
    round(b, c, a, 19);
    round(c, a, b, 4);
  }

  void finish() {
    const auto round = [](uint32_t& word, uint32_t last, int rotation) {
      word = (word ^ last) - std::rotl(last, rotation);
    };
    auto& [a, b, c] = words_;
    round(c, b, 14);
    round(a, c, 11);
    round(b, a, 25);
    round(c, b, 16);
    round(a, c, 4);
    round(b, a, 14);
    round(c, b, 24);
  }

  std::array<uint32_t, 3> words_{};
};

// With a seed for a second argument it has 64 bits, and otherwise 32.
int64_t hash_of(const Row& row, string_view bytes) {
  const std::uint64_t hash = Lookup3(bytes, row.integer(1)).value();
  return row.size() > 1 ? static_cast<int64_t>(hash) : static_cast<std::int32_t>(hash);
}

int64_t hash_of_text(const Row& row) {
  if (!is_deterministic(row.type(0).collation)) throw unsupported("hashing text in a nondeterministic collation");
  return hash_of(row, row.text(0));
}

// A bigint hashes as an integer of the same value does.
int64_t hash_of_integer(const Row& row) {
  const int64_t value = row.integer(0);
  const auto folded = static_cast<uint32_t>(value ^ ((value < 0 ? ~value : value) >> 32U));
  std::array<char, sizeof folded> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(folded >> (8 * i));
  return hash_of(row, {bytes.data(), bytes.size()});
}

constexpr Function kFunctions[] = {
    {"md5", {Text}, Text, Immutable, digest<EVP_md5>, NeverFails},
    {"md5", {Bytea}, Text, Immutable, digest<EVP_md5>, NeverFails},
    {"sha224", {Bytea}, Bytea, Immutable, digest<EVP_sha224>, NeverFails},
    {"sha256", {Bytea}, Bytea, Immutable, digest<EVP_sha256>, NeverFails},
    {"sha384", {Bytea}, Bytea, Immutable, digest<EVP_sha384>, NeverFails},
    {"sha512", {Bytea}, Bytea, Immutable, digest<EVP_sha512>, NeverFails},
    {"hashtext", {Text}, Int4, Immutable, strict_rows<hash_of_text>},
    {"hashtextextended", {Text, Int8}, Int8, Immutable, strict_rows<hash_of_text>},
    {"hashint4", {Int4}, Int4, Immutable, strict_rows<hash_of_integer>, NeverFails},
    {"hashint4extended", {Int4, Int8}, Int8, Immutable, strict_rows<hash_of_integer>, NeverFails},
    {"hashint8", {Int8}, Int4, Immutable, strict_rows<hash_of_integer>, NeverFails},
    {"hashint8extended", {Int8, Int8}, Int8, Immutable, strict_rows<hash_of_integer>, NeverFails},
};

}  // namespace

Family hash_family() { return {"Digests and hashes", kFunctions}; }

}  // namespace sluice
