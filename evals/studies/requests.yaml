# What the owner of the app asks for. A model that had not seen the skills wrote these requests.
# The ids that they name exist on the study's network (network/records.cjs).

closing: >-
  Write the hedera-harness recipe for this. A run is expensive, so I want a real build to pass and a mock-up to fail.
  Have it graded in a browser too, with EVALUATE, but leave CHAIN off. Unless I said otherwise, it is one increment.
  I need no questions and no summary first: go ahead and write it.

requests:
  account-statement:
    round: 1
    kind: lookup by input with totals
    words: >-
      I need a page at /statement for our bookkeeping. I type in an account id,
      say 0.0.5002, and get its HBAR movements, newest first, with the date, the
      memo and how much went in or out for that account. Put total in, total out
      and fees paid at the top. Keep fees separate from the money we actually
      sent, and only count them when this account was the one paying. Failed
      transfers should be marked, since they moved nothing but still cost a fee.
      Amounts in HBAR please, not tinybars. I'd like to send our accountant a link
      that opens on the same account.
  treasury-overview:
    round: 1
    kind: fixed dashboard
    words: >-
      Our community keeps asking what's in the treasury, so please make a public
      page at /treasury. We have three accounts: 0.0.5001 is Operations, 0.0.5003
      is Grants and 0.0.5004 is Reserve. For each one show its HBAR, what that's
      worth in dollars at the network's current rate, and how much it holds of our
      tokens 0.0.7001 and 0.0.7002, with their symbols. Then a combined total.
      The tokens have no price, so leave them out of the dollar figure. If one
      account doesn't load, I don't want a smaller total shown as if it were the
      whole thing. Most people will open this on their phones.
  nft-gallery:
    round: 1
    kind: filtering a collection
    words: >-
      Can you add /collection for our NFTs, 0.0.7101? Show the collection name at
      the top and a card for every NFT with its serial number, who owns it now and
      its metadata as readable text. Lowest serial first. People should be able to
      paste an account id to see only the ones that account owns, and there should
      be a switch to hide the ones still sitting in the collection's treasury.
      Tell them how many match out of the whole collection. Burned ones shouldn't
      appear or be counted. We have no pictures hosted yet, so please no broken
      image boxes.
  contract-activity:
    round: 1
    kind: two increments, list then detail route
    words: >-
      I want to see how our contract 0.0.9001 is doing without digging through an
      explorer. Build this in two increments. First, /calls: the calls made to it,
      newest first, with the time, the caller, gas used and whether it worked, plus
      the overall success rate and a way to show only failures. The rate shouldn't
      change when I filter. Once that works, add /calls/[hash], which opens when I
      click a row and shows gas used against the limit, any HBAR sent, and why the
      call failed, in words if there's a reason. I'll be pasting those links into
      support chats, so they have to open on their own.
  savings-lock:
    round: 1
    kind: new contract with an explainer page
    words: >-
      Add a small SavingsLock contract to the Hardhat package. Anyone can deposit
      HBAR and pick an unlock date, at most a year away. They can top up or push
      the date later, but never bring it forward, and a top-up mustn't restart the
      clock. Only the saver can withdraw, and only once the date has arrived. No
      admin back door, not even for me. Include tests. Then make a page at /savings
      that explains the rules and lets people try an amount and a date to see
      whether it would be accepted and when they'd get it back. I'm not deploying
      yet, so the page should say so and work without a wallet.
  payment-check:
    round: 2
    kind: lookup by transaction id
    words: >-
      Customers keep telling us they've paid and sending a transaction id. Give me
      a page at /verify-payment where I paste the id and see whether our shop
      account 0.0.5005 really got the money. Some ids come with an @ in them and
      some with dashes, and both need to work. Show who paid, when, the memo and
      exactly what we received, whether it's HBAR or a token. Network fees aren't
      part of the payment. A transaction that failed or went to somebody else must
      never look paid. And if the lookup itself is down, say that, because I don't
      want to tell a customer their payment doesn't exist.
  poll-results:
    round: 2
    kind: tally of JSON messages
    words: >-
      We run community polls on topic 0.0.8002 and I need the results at /polls.
      A vote is a JSON message like {"poll":"new-logo","choice":"yes"}, where the
      choice is yes, no or abstain. The voter is whichever account paid for the
      message. Each account gets one vote per poll, and if they vote again the
      latest one counts. For every poll show the counts, how many accounts took
      part and whether it's passing, which means more yes than no. Abstentions
      count toward turnout but not the yes percentage. Anyone can post to that
      topic, so skip whatever isn't a proper vote and mention how many messages
      were skipped.
  token-readiness:
    round: 2
    kind: checking a pasted list
    words: >-
      Before we send out rewards I want to know who can actually receive them.
      Make a page at /reward-check where I choose 0.0.7001 or 0.0.7002 and paste
      a list of account ids. They come out of a spreadsheet, so expect commas, new
      lines and repeats. Tell me for each account whether it's associated with the
      token, not associated, or doesn't exist. Someone who is associated but holds
      none is fine. One typo shouldn't stop the rest from being checked. Let me
      enter the reward per person and see the total needed for the associated
      accounts, and give me a button to copy just those ids. It doesn't send
      anything.
  member-directory:
    round: 2
    kind: two increments, directory then profile
    words: >-
      Our club's accounts are 0.0.5001 through 0.0.5010, and owning an NFT from
      0.0.7101 is what makes you an active member. Please do this in two
      increments. Start with /members, listing all ten with the account memo as
      their name, or the id if there's no memo, and whether they're active. I want
      to search by name or id. NFTs from other collections don't count. After
      that's done, add /members/[accountId], linked from the list, showing their
      pass serial numbers, how much of our token 0.0.7001 they hold and their five
      latest transactions. If someone puts an account from outside the club in the
      address, say it isn't one of ours.
  revenue-split:
    round: 2
    kind: new contract with a calculator page
    words: >-
      We share our income between a few partners and I'd like a RevenueSplit
      contract in the Hardhat package for it. It's set up once with two to five
      addresses and their percentages, which must add up to exactly 100, with no
      repeats or zero shares. Anyone can pay HBAR in, and each partner withdraws
      their own share whenever they like. Anything left from rounding goes to the
      first partner, so nothing gets stuck. Write tests for it. Also add /split,
      where we can enter percentages like 33.33 and a payment and see what each of
      us would get, matching the contract to the tinybar. It isn't deployed yet,
      so make clear it's only a preview.
