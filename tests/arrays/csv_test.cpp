#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include <fusile/fusile.hpp>

#include "checks.hpp"

namespace {

namespace fu = fusile;
namespace fs = std::filesystem;
using namespace std::string_literals;
using fusile_test::holds;
using testing::ElementsAre;

class Csv : public testing::Test {
 protected:
  void TearDown() override { fs::remove(path); }

  fu::table load(const std::string& text, const fu::csv_options& options = {}) const {
    std::ofstream(path, std::ios::binary) << text;
    return fu::load_csv(path, options);
  }

  std::string saved(const fu::table& contents) const {
    fu::save_csv(path, contents);
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  fs::path path = fs::temp_directory_path() / ("fusile-" + std::to_string(getpid()) + ".csv");
};

TEST_F(Csv, FilesAsSpreadsheetsSaveThemGiveOneTable) {
  for (const char* text : {
           "city,size,price\nOslo,1200,2.5\nRome,,-1234.75\n",
           "city,size,price\nOslo,1200,2.5\nRome,NA,-1234.75",
           "\ufeffcity,size,price\r\nOslo,1200,2.5\r\nRome,#N/A,-1234.75\r\n",
           "city,size,price\rOslo,1200,2.5\rRome,,-1234.75\r",
           "\"city\",\"size\",\"price\"\n\"Os,\"\"\nlo\",\"1,200\",2.5\nRome,\"\",\"-1,234.75\"\n",
           "city;size;price\nOslo;1.200;2,5\nRome;;-1.234,75\n",
           "city;size;price\nOslo;1\u00a0200;2,5\nRome;;\u22121 234,75\n",
           "city\tsize\tprice\nOslo\t1'200\t+2.5\nRome\t\t-1.23475e3\n",
           "city, size, price\nOslo, 1200, 2.5 \n\n,,\nRome, , -1234.75\n\n",
           "Prices, by city\n\ncity;size;price\nOslo;1200;2,5\nRome;;-1234,75\n",
           "Prices,,\n,,\ncity,size,price\nOslo,1200,2.5\nRome,,-1234.75\n",
           "city,size,price,,\nOslo,1200,2.5,,\nRome,,-1234.75,,\n",
           "sep=;\ncity;size;price\nOslo;1200;2.5\nRome;;-1234.75\n",
       }) {
    SCOPED_TRACE(text);
    const fu::table found = load(text);
    EXPECT_THAT(found.names, ElementsAre("size", "price"));
    EXPECT_THAT(found.left_out, ElementsAre("city"));
    EXPECT_TRUE(holds(found.values, {1200, 2.5, NAN, -1234.75}));
  }
}

TEST_F(Csv, ColumnsAreNamedAndChosen) {
  EXPECT_THAT(load("1,2\n3,4\n").names, ElementsAre("col0", "col1"));
  EXPECT_THAT(load("a,a,,b\n1,2,3,4\n").names, ElementsAre("a", "a.1", "col2", "b"));
  EXPECT_THAT(load("2023,2024\n3,4\n", {.header = true}).names, ElementsAre("2023", "2024"));
  EXPECT_EQ(load("a,b\n").values.shape(), fu::shape({0, 2}));
  EXPECT_TRUE(holds(load("x\n1\n2\n").values, {1, 2}));
  EXPECT_TRUE(holds(load("a,b\nc,d\n1,2\n", {.skip_rows = 1}).column("d"), {2}));
  EXPECT_TRUE(holds(load("a,b,c\n1,x,3\n4,5,6\n", {.columns = {"c", "a"}}).values, {3, 1, 6, 4}));
  EXPECT_ERROR(load("a,b\n1,2\n", {.columns = {"c"}}), "no column", "\"a\", \"b\"");
  EXPECT_ERROR(load("a,b\n1,x\n").column("b"), "left out");
}

TEST_F(Csv, DoubtIsAnErrorThatNamesItsCause) {
  EXPECT_ERROR(load("a,b\n1,2\n3,four\n5,6\n"), "load_csv", "\"four\" in row 3", "\"b\"");
  EXPECT_ERROR(load("a,b\n1,2\n3\n5,6\n"), "row 3 has 1 cells");
  EXPECT_ERROR(load("a,b\n1,2\n3,4,5\n5,6\n"), "row 3 has 3 cells");
  EXPECT_ERROR(load("a;b\n1,250;2\n"), "\"1,250\"", "decimal");
  EXPECT_ERROR(load("a;b\n1.250;2\n"), "\"1.250\"", "decimal");
  EXPECT_ERROR(load("a;b\n1,5;2.5\n"), "\"1,5\"", "\"2.5\"");
  EXPECT_ERROR(load("a,b\n1,2\n3,\"4\n"), "row 3", "never closed");
  EXPECT_ERROR(load("a,b\nx,y\n"), "no column holds numbers");
  EXPECT_ERROR(load(""), "empty");
  EXPECT_ERROR(load("\xff\xfe"
                    "a\0\n\0"s),
               "UTF-16");
  EXPECT_ERROR(load("PK\3\4"), "workbook");
  EXPECT_ERROR(load("gr\xf6\xdf,b\n1,2\n"), "UTF-8");
  EXPECT_ERROR(fu::load_csv("absent.csv"), "absent.csv", "No such file");
  EXPECT_TRUE(holds(load("a;b\n1,250;2\n", {.decimal = ','}).values, {1.25, 2}));
  EXPECT_TRUE(holds(load("a;b\n1,250;2\n", {.decimal = '.'}).values, {1250, 2}));
}

TEST_F(Csv, IntegersAreNotRoundedInSilence) {
  EXPECT_TRUE(holds(load("id\n9007199254740992\n").values, {0x1p53}));
  EXPECT_ERROR(load("id\n9007199254740993\n"), "9007199254740993", "round");
  EXPECT_TRUE(holds(load("id\n9007199254740993\n", {.round = true}).values, {0x1p53}));
}

TEST_F(Csv, ALargeFileMayDifferFromItsStart) {
  constexpr int rows = 200'000;
  // The start suggests that the last column has numbers, that the mark is a point, and that rows
  // are long. Line breaks in quotes fall on the ends of chunks.
  std::string text = "n;note;late;half\n";
  for (int row = 0; row < rows; ++row) {
    const bool is_early = row < rows / 8;
    text += std::to_string(row) +
            (is_early ? ";\"" + std::string(60, '\n') + "x\";;1\n" : ";x;x;0,5\n");
  }
  const fu::table found = load(text);
  EXPECT_THAT(found.left_out, ElementsAre("note", "late"));
  EXPECT_TRUE(all(found.column("n") == fu::arange(rows)).item<bool>());
  EXPECT_EQ(sum(found.column("half")).item<double>(), rows * (1. / 8 + 7. / 16));
  EXPECT_ERROR(load(text + "oops;x;x;1\n"), "\"oops\" in row 200002");
}

TEST_F(Csv, SavedNumbersReadBackExactly) {
  fu::array values = exp(fu::linspace(-700., 700., 300'000).astype(fu::f64)).reshape({100'000, 3});
  values.set({0}, fu::asarray({double{NAN}, -HUGE_VAL, 0.1}));
  fu::save_csv(path, {{"a", "b", "c"}, values});
  EXPECT_TRUE(allclose(fu::load_csv(path).values, values, 0, 0, true));
  EXPECT_EQ(saved({{"n"}, fu::asarray({std::int64_t{9007199254740993}}).reshape({1, 1})}),
            "n\n9007199254740993\n");
  EXPECT_ERROR(saved({{"a"}, values}), "save_csv", "1 names");
}

TEST_F(Csv, SavedNamesStayText) {
  const std::vector<std::string> names{"=1+1", "-x", "2024", "a;=b", "say \"x\"", "'@q", "plain"};
  EXPECT_EQ(saved({names, fu::zeros({1, 7})}),
            "'=1+1,'-x,'2024,\"a;=b\",\"say \"\"x\"\"\",''@q,plain\n0,0,0,0,0,0,0\n");
  EXPECT_EQ(fu::load_csv(path).names, names);
}

}  // namespace
