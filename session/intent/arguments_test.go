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
	for _, length := range []string{"5 to 10 minutes", "1 1/3 hours", "1:30", "an hour and a quarter"} {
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
