import java.sql.*;

/** Prints the least milliseconds to read a query's every value. Arguments: URL, user, password, query, fetch size, repeats. */
public class Fetch {
  static double milliseconds(Connection connection, String query, int fetchSize) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(fetchSize);
      ResultSet rows = statement.executeQuery(query);
      int columns = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        for (int column = 1; column <= columns; column++) rows.getObject(column);
      }
    }
    connection.commit();
    return (System.nanoTime() - start) / 1e6;
  }

  public static void main(String[] arguments) throws SQLException {
    String query = arguments[3];
    int fetchSize = Integer.parseInt(arguments[4]);
    int repeats = Integer.parseInt(arguments[5]);
    try (Connection connection = DriverManager.getConnection(arguments[0], arguments[1], arguments[2])) {
      connection.setAutoCommit(false); // The driver heeds the fetch size only in a transaction.
      milliseconds(connection, query, fetchSize); // Warms up the JVM.
      double least = Double.POSITIVE_INFINITY;
      for (int round = 0; round < repeats; round++) least = Math.min(least, milliseconds(connection, query, fetchSize));
      System.out.println(least);
    }
  }
}
