"""Perfect play for two players with one or two pawns each."""
