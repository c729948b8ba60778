package intent

import "testing"

func TestAnObjectiveKeepsItsSlips(t *testing.T) {
	talk(t, withRealModel(t, newRouter()),
		"Ask the agent to um rename serach to search -> spawn_thinking {objective:rename serach to search}",
		"fix the typo lsit in the readme -> Start a task: fix the typo lsit in the readme?")
}

func TestTheListOfOneClauseServesTheOther(t *testing.T) {
	talk(t, newRouter(),
		"Add rope to my camping list and delete the tent. -> notes {action:add,list:camping,items:[rope]} notes {action:remove,list:camping,items:[tent]}",
		"Remove pegs and add rope to my camping list. -> notes {action:remove,list:camping,items:[pegs]} notes {action:add,list:camping,items:[rope]}",
		"Take the map off my camping list and put a torch on it. -> notes {action:remove,list:camping,items:[map]} notes {action:add,list:camping,items:[torch]}",
		"Make a list called camping and put pegs on it. -> notes {action:add,list:camping,items:[pegs]}",
		"Is rope on my camping list? Add it if it isn't. -> notes {action:add,list:camping,items:[rope]}")
}

func TestALengthThatIsReadOnlyInPartIsAskedFor(t *testing.T) {
	for _, length := range []string{"5 to 10 minutes", "1 1/3 hours", "1:30", "two hours and a third"} {
		talk(t, newRouter(),
			"Set a timer for "+length+". -> For how long?",
			"Ninety seconds. -> schedule_reminder {reminder:Your timer is up,delay_seconds:90}")
	}
}

func TestATimeTakesAllOfItsWordsAndNoOthers(t *testing.T) {
	for _, line := range []string{
		"Set a two and a half hour timer. -> schedule_reminder {reminder:Your timer is up,delay_seconds:9000}",
		"Set an alarm for 6 every day. -> schedule_reminder {reminder:Your alarm,execute_at:2027-03-11T06:00:00-05:00,recurrence:daily}",
		"Remind me at 5 to 10 push ups. -> schedule_reminder {reminder:10 push ups,execute_at:2027-03-10T17:00:00-05:00}",
		"Remind me at 5 to book a half hour massage. -> schedule_reminder {reminder:book a half hour massage,execute_at:2027-03-10T17:00:00-05:00}",
		"Remind me at 6pm to pack for tomorrow. -> schedule_reminder {reminder:pack for tomorrow,execute_at:2027-03-10T18:00:00-05:00}",
		"周五三点提醒我开会 -> schedule_reminder {reminder:开会,execute_at:2027-03-12T15:00:00-05:00}",
		"Remind me to take my pills every day at 8am and 8pm. -> When?",
		"Remind me to leave an hour before 6 pm. -> When?",
		"Remind me tomorrow after work to buy milk. -> When?",
	} {
		talk(t, newRouter(), line)
	}
}

func TestItemsArePartedOnlyWhereTheyEnd(t *testing.T) {
	talk(t, newRouter(),
		"Add mac and cheese, 1,000 napkins and jam to my party list. -> notes {action:add,list:party,items:[mac and cheese,1,000 napkins,jam]}",
		"Clear everything on my to-do list. -> notes {action:clear,list:to-do}",
		"Add milk to my shopping list and nails to my hardware list. -> notes {action:add,list:shopping,items:[milk]} notes {action:add,list:hardware,items:[nails]}")
}

func TestAReminderIsNotSetForTheWrongOneOfItsTimes(t *testing.T) {
	talk(t, newRouter(),
		"Remind me to book the 7:15 train at noon. -> schedule_reminder {reminder:book the 7:15 train,execute_at:2027-03-10T12:00:00-05:00}",
		"Remind me about the call at 3 pm fifteen minutes before. -> schedule_reminder {reminder:the call,execute_at:2027-03-10T14:45:00-05:00}",
		"Remind me at 5 to take a pill 30 minutes before dinner. -> schedule_reminder {reminder:take a pill 30 minutes before dinner,execute_at:2027-03-10T17:00:00-05:00}",
		"Remind me on the twenty-third of May at 5 pm to vote. -> schedule_reminder {reminder:vote,execute_at:2027-05-23T17:00:00-04:00}",
		"Remind me on Sundays at 11 to ring Jo. -> schedule_reminder {reminder:ring Jo,execute_at:2027-03-14T11:00:00-04:00,recurrence:weekly}",
		"Remind me in 10 to stir. -> schedule_reminder {reminder:stir,delay_seconds:600}",
		"Remind me next month at 5 pm to vote. -> When?")
}

func TestASubjectKeepsWordsThatOnlyLookLikeATime(t *testing.T) {
	for _, line := range []string{
		"Remind me to send the weekly report on Friday at 4. -> schedule_reminder {reminder:send the weekly report,execute_at:2027-03-12T16:00:00-05:00}",
		"Remind me tomorrow to go to the party at 12 Mill Lane. -> schedule_reminder {reminder:go to the party at 12 Mill Lane,execute_at:2027-03-11T09:00:00-05:00}",
		"Remind me to call Jo at 555-0142 tomorrow. -> schedule_reminder {reminder:call Jo at 555-0142,execute_at:2027-03-11T09:00:00-05:00}",
		"Remind me tomorrow to book a table for Saturday at 8. -> schedule_reminder {reminder:book a table for Saturday at 8,execute_at:2027-03-11T09:00:00-05:00}",
		"Remind me at 4 pm to tell Sam I'm off tomorrow. -> schedule_reminder {reminder:tell Sam I'm off tomorrow,execute_at:2027-03-10T16:00:00-05:00}",
		"Remind me at 4 pm to call Sam tomorrow. -> schedule_reminder {reminder:call Sam,execute_at:2027-03-11T16:00:00-05:00}",
		"Remind me at 5 to move the call from Monday to Thursday. -> schedule_reminder {reminder:move the call from Monday to Thursday,execute_at:2027-03-10T17:00:00-05:00}",
		"Remind me tomorrow to book the 9:15 train. -> schedule_reminder {reminder:book the 9:15 train,execute_at:2027-03-11T09:00:00-05:00}",
		"Remind me at 5 to ask about the Monday to Friday parking. -> schedule_reminder {reminder:ask about the Monday to Friday parking,execute_at:2027-03-10T17:00:00-05:00}",
		"晚上八点提醒我准备明天的会议 -> schedule_reminder {reminder:准备明天的会议,execute_at:2027-03-10T20:00:00-05:00}",
	} {
		talk(t, newRouter(), line)
	}
}

func TestAnAnswerAddsToWhatWasUnderstoodOfTheTime(t *testing.T) {
	talk(t, newRouter(),
		"Remind me after lunch tomorrow to email Tom. -> When?",
		"Two. -> schedule_reminder {reminder:email Tom,execute_at:2027-03-11T14:00:00-05:00}",
		"Remind me after lunch tomorrow to email Tom. -> When?",
		"On Friday at 3. -> schedule_reminder {reminder:email Tom,execute_at:2027-03-12T15:00:00-05:00}",
		"Remind me after lunch tomorrow to email Tom. -> When?",
		"Hello there. -> answer",
		"Remind me about dinner on Friday at 7. -> AM or PM?",
		"P.M. -> schedule_reminder {reminder:dinner,execute_at:2027-03-12T19:00:00-05:00}",
		"Remind me on Friday at 7:30 about dinner. -> AM or PM?",
		"7:30. -> AM or PM?",
		"It's in the evening. -> schedule_reminder {reminder:dinner,execute_at:2027-03-12T19:30:00-05:00}",
		"Remind me on Friday at 7:30 about dinner. -> AM or PM?",
		"Friday evening. -> schedule_reminder {reminder:dinner,execute_at:2027-03-12T19:30:00-05:00}",
		"Remind me on Friday after work to buy milk. -> When?",
		"At 6. -> schedule_reminder {reminder:buy milk,execute_at:2027-03-12T18:00:00-05:00}",
		"Remind me on Friday after work to buy milk. -> When?",
		"Tonight at 8. -> schedule_reminder {reminder:buy milk,execute_at:2027-03-10T20:00:00-05:00}",
		"Set an alarm for 4:30 tomorrow for the school pickup. -> AM or PM?",
		"Remind me every Monday and Thursday at 10 to go to bed. -> AM or PM?",
		"At night. -> schedule_reminder {reminder:go to bed,cron:0 22 * * 1,4}",
		"Remind me every weekend to water the plants. -> When?",
		"At 8. -> schedule_reminder {reminder:water the plants,cron:0 8 * * 0,6}",
		"Set an alarm for 5 tomorrow. -> schedule_reminder {reminder:Your alarm,execute_at:2027-03-11T05:00:00-05:00}",
		"Set an alarm for 5 tomorrow to fetch the kids. -> AM or PM?",
		"Afternoon. -> schedule_reminder {reminder:fetch the kids,execute_at:2027-03-11T17:00:00-05:00}")
}

func TestChangingAReminderSetsNoSecondOne(t *testing.T) {
	for _, said := range []string{"Change my 7 o'clock alarm to 7:30.", "Add 5 minutes to my timer.", "Can you push my alarm back 30 minutes?"} {
		talk(t, newRouter(), said+" -> "+english().NoChange)
	}
}
