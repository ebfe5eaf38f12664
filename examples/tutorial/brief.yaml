name: topic-reader
description: Let visitors read the newest messages of a topic.
acceptance: true
values:
  count: 5
increments:
  - title: Topic reader
    goal: Visitors read the newest messages of any testnet topic.
    services: [Mirror node reads]
    files: [app/topics/page.html]
    journeys:
      - title: Read a topic
        route: /topics
        outcome: A visitor enters a topic id and sees its newest ${count} messages, newest first.
        names: ['the field "Topic id"', 'the button "Load"', 'test id "message" on each message']
