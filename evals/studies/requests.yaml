# What the user asks for. Whatever a request gives as known stays true on the mock mirror node (ledger.py).

apps:
  explorer: [apps/explorer]
  club: [apps/explorer, overlays/club]

closing: >-
  Write the hedera-harness recipe for this, as one increment. I want it graded in a browser, so turn EVALUATE on.
  No wallet, no contracts and no real transactions. I need no questions and no summary first: go ahead and write it.

requests:
  donations:
    round: 1
    kind: list
    app: explorer
    words: >-
      People donate HBAR to our roof fund, account 0.0.5001. I'd like a /donations page, linked from the menu, that
      lists all the donations it has received, newest first, with who sent each, how much in HBAR, and the memo.
      Money that the fund paid out is not a donation. The very first donation was
      12.5 HBAR from 0.0.5007, with the memo "for the new roof".
  balance:
    round: 1
    kind: lookup by input
    app: explorer
    words: >-
      Add a balance checker at /balance and put it in the menu. You type in an account id and it tells you that
      account's current balance in HBAR, exactly, and its memo. If the account doesn't exist, or what you typed isn't an
      account id at all, it should say so instead of breaking. 0.0.5002 is the harbour office, if you need an example.
  holders:
    round: 1
    kind: totals with units
    app: explorer
    words: >-
      Our token is Harbour Credit, 0.0.7001, symbol HRB. I want a /holders page in the menu showing the total supply,
      how many accounts hold any, and the five biggest holders with their amount and their percentage of the supply to
      one decimal place. Amounts should be in HRB as people know them, not in the token's smallest unit.
  noticeboard:
    round: 1
    kind: form that persists
    app: club
    words: >-
      The club needs a noticeboard at /notices, in the menu. Anyone can post a notice with their name and some text, and
      everybody who visits sees the notices, newest first. They must still be there when you come back later. A notice
      with no name or no text shouldn't be accepted. No editing or deleting, and nothing goes on chain.
  crew:
    round: 1
    kind: refusal or limit
    app: club
    words: >-
      We want a crew sign-up at /crew, in the menu, for our two boats, Heron and Tern. You give your name and pick a
      boat, and everyone can see who is on each. A boat takes three people, so a fourth is turned away with a message.
      The same name can't be signed up twice, not even on the other boat. Anyone can take a name off again, which frees
      the seat.
  transactions:
    round: 1
    kind: detail route
    app: explorer
    words: >-
      Give the site a /transactions page, in the menu, with the network's ten latest transactions. Clicking one opens
      its own page at /transactions/ followed by its id, showing whether it succeeded, the fee in HBAR, the memo, and
      each account with the HBAR it gained or lost. That address should work for older transactions too, and say so when
      there is no such transaction. 0.0.5007-1767225600-000000000 is the first one ever, with the memo "for the new roof".

  announcements:
    round: 2
    kind: list
    app: club
    words: >-
      The committee publishes announcements on consensus topic 0.0.8001. Please show the latest eight at /announcements,
      newest first, each with its number, its readable text and the account that posted it, and link it from the menu.
      Some have accents or Japanese in them, which must come out right. Number 1 was "Harbour opens at dawn".
  holdings:
    round: 2
    kind: lookup by input
    app: explorer
    words: >-
      I'd like a /holdings page in the menu where you enter an account id and see the tokens it holds: name, symbol and
      the amount as a person would write it, since our tokens have different decimals. Leave out tokens it has none of.
      Tell people when an account holds no tokens, and when it doesn't exist. 0.0.5040 has never held a token.
  treasury:
    round: 2
    kind: totals with units
    app: club
    words: >-
      The club keeps its money in three accounts: 0.0.5001, 0.0.5002 and 0.0.5003. Make a /treasury page, in the menu,
      with each one's current balance in HBAR, the total, and what that total is worth in US dollars, to the cent, at the
      network's own current exchange rate.
  watchlist:
    round: 2
    kind: form that persists
    app: club
    words: >-
      Add a shared watchlist at /watchlist, in the menu. A visitor adds an account id with a nickname, and from then on
      everyone sees it in the list with its current HBAR balance, until somebody removes it. Don't accept an account that
      doesn't exist on the network. 0.0.5002 is one that does.
  vote:
    round: 2
    kind: refusal or limit
    app: club
    words: >-
      We're voting on the clubhouse colour: blue, green or white. Put the poll at /vote, in the menu, with the running
      count for everyone to see. You vote by typing your account id; we trust people, so no signature. Only accounts that
      hold at least 100 HRB (token 0.0.7001) right now may vote, and each only once. Anyone refused is told why.
  tokens:
    round: 2
    kind: detail route
    app: explorer
    words: >-
      I want a token directory. /tokens, in the menu, lists every token on the network by name and symbol, and each links
      to /tokens/ followed by its id, which shows its treasury account, its decimals and its current total supply in whole
      tokens rather than the smallest unit. An unknown id gets a not-found message. Ours is 0.0.7001, Harbour Credit.
