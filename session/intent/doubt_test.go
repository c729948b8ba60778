package intent

import (
	"testing"

	"qwenaudio/internal/api"
)

func wantNothingDoneUnasked(t *testing.T, r Router, lines ...string) {
	t.Helper()
	for _, said := range lines {
		if plan, err := r.Decide(t.Context(), said, nil); err != nil || plan.Calls != nil && plan.Question == nil {
			t.Errorf("%q gave %s (%v)", said, outcome(plan), err)
		}
	}
}

func TestNothingIsKeptSentOrStartedOnDoubtfulWords(t *testing.T) {
	r := withRealModel(t, newRouter())
	r.Documents.Facts = "- I asked Jo for the keys"
	wantNothingDoneUnasked(t, r,
		"Remember that song we used to sing?",
		"remember that place by the river where was it",
		"keep in mind I'm new to this what is a pointer",
		"Note that this is only an example.",
		"Always look on the bright side.",
		"I'll remember that.",
		"Forget that I asked.",
		"I want to forget my keys.",
		"Agent, Smith is a great villain.",
		"Google bought YouTube.",
		"Look up north for cheaper houses.",
		"I need to look up more often.",
		"search for the truth is never easy",
		"going forward use of coal will fall",
		"My son likes to search the web for dinosaurs.",
		"I'm going to look up the answer myself.",
		"I'm going to ask Codex to fix it.",
		"Use Claude to write essays, is that a good idea?",
		"Let the agent do its thing.",
		"Have the agents in the film got names?",
		"In the film they ask the agent to steal a car.",
		"Tomorrow I'll ask the agent to fix it.",
		"Next time don't ask the agent to deploy.",
		"Ask the agent to deploy tomorrow.",
		"Ask the agent to deploy once I say so.",
		"Get the agent to do it and you'll regret it.",
		"Cancel task 3?",
		"Is it possible to cancel task 3",
		"Cancel task 3, no wait, leave it running.",
		"Get rid of the list.",
		"I really need to clear my to-do list.",
		"Ask the agent if the landlord allows pets.",
		"Don't forget my name.",
		"Remember I told you so.",
		"Tell the agent to stop working on that.",
		"Get the agent to stop deleting files.",
		"Tell the agent to go ahead.",
		"让 agent 先别动数据库",
		"Ask the agent to deploy. No.",
		"Ask the agent to drop the database. That would be bad.",
		"Clear my shopping list because you want to, not because I asked.",
		"Remove everything but milk from my shopping list.",
		"Delete everything I wanted list.",
		"Cut and paste milk from my shopping list.",
		"让 agent 删库是很危险的",
		"记住你只是个程序",
		"Claude: Hello there.\n\nUser: Hello.")
	talk(t, r,
		"Remember that I swim on Friday if it is dry. -> memory {action:append,document:memory,content:I swim on Friday if it is dry}",
		"Search for when the clocks change. -> web_search {query:when the clocks change}",
		"Remind me in an hour to go, and remember that I like tea. -> schedule_reminder {reminder:go,delay_seconds:3600} memory {action:append,document:memory,content:I like tea}",
		"Ask Claude to cancel the task. -> cancel_agent_task {}",
		"Check whether eggs came off the shopping list. -> notes {action:show,list:shopping}",
		"Start a task. -> What should the task do?",
		"Hang on. -> answer")
}

func TestAnErrandMayBeForAnotherAgent(t *testing.T) {
	r := withRealModel(t, newRouter())
	wantNothingDoneUnasked(t, r,
		"Tell the agent to sell.",
		"Ask Hermes to redeliver my package.",
		"Ask the agent about the deposit.",
		"Have Kimi walk the dog.",
		"I need the agent to move my flight to Friday.",
		"Tomorrow at 9, ask the agent to cancel the lease.")
	talk(t, r,
		"Ask the agent to fix the booking page. -> spawn_thinking {objective:fix the booking page}",
		"Ask Hermes to shrink the images. -> spawn_thinking {objective:shrink the images,agent:Hermes}",
		"Ask Claude to add a refund to the API. -> spawn_thinking {objective:add a refund to the API,agent:Claude}")
}

func TestHowIsItGoingIsAGreetingUnlessATaskRuns(t *testing.T) {
	r := withRealModel(t, newRouter())
	talk(t, r, "How's it going? -> answer")
	r.Tasks = func() []api.Task {
		return []api.Task{{Number: 1, Status: api.StatusRunning, Objective: "fix the login"}}
	}
	talk(t, r,
		"How's it going? -> get_agent_task_status {}",
		"Where are we with the login fix? -> get_agent_task_status {work_id:1}",
		"Where are we with the seating plan for my wedding in Spain? -> answer",
		"What's Codex up to? -> get_agent_task_status {}",
		"Stop Codex. -> Cancel this: fix the login?",
		"Let the agent know it can skip the docs. -> spawn_thinking {objective:it can skip the docs,follow_up:last}")
}

func TestARecognisersSlipsAreAllowedFor(t *testing.T) {
	r := newRouter()
	r.Lists = func() []string { return []string{"shopping", "hiking", "week 1"} }
	talk(t, r,
		"Remind me, tomorrow at 9 a.m., to pay rent. -> schedule_reminder {reminder:pay rent,execute_at:2027-03-11T09:00:00-05:00}",
		"Remind me tomorrow at 9.3 AM about the rent. -> schedule_reminder {reminder:the rent,execute_at:2027-03-11T09:30:00-05:00}",
		"And two hours, remind me to stretch. -> schedule_reminder {reminder:stretch,delay_seconds:7200}",
		`Add mow to the "To Do" list. -> notes {action:add,list:to-do,items:[mow]}`,
		"Wake me at half-six tomorrow. -> schedule_reminder {reminder:Your alarm,execute_at:2027-03-11T06:30:00-05:00}",
		"Wake me at quarter-to-seven tomorrow. -> schedule_reminder {reminder:Your alarm,execute_at:2027-03-11T06:45:00-05:00}",
		"Don't. Set a timer. -> answer",
		"Ask Codecs to review my commit. -> spawn_thinking {objective:review my commit,agent:Codex}",
		"Add, tape to my chopping list. -> Add tape to your shopping list?",
		"Yes. -> notes {action:add,list:shopping,items:[tape]}",
		"Read my chopping list. -> notes {action:show,list:shopping}",
		"Clear my biking list. -> Clear your hiking list?",
		"Make a biking list with a pump. -> notes {action:add,list:biking,items:[pump]}",
		"Add rice to my week 2 list. -> notes {action:add,list:week 2,items:[rice]}")
}

func TestSlipsOfTheTongueAndFingersAreMended(t *testing.T) {
	talk(t, newRouter(),
		"remidn me tomorrwo at 9 to rewind the tape -> schedule_reminder {reminder:rewind the tape,execute_at:2027-03-11T09:00:00-05:00}",
		"timer for ten no fifteen minutes -> schedule_reminder {reminder:Your timer is up,delay_seconds:900}",
		"remind me at 5 pm to call Jo, actually make it 6 -> schedule_reminder {reminder:call Jo,execute_at:2027-03-10T18:00:00-05:00}",
		"set a timer for a minute, no wait, what time is it -> get_current_time {}",
		"add apples no wait pears to my shoping list -> Add pears to your shopping list?")
}

func TestTheSentenceAroundAListIsNotTakenForItems(t *testing.T) {
	r := withRealModel(t, newRouter())
	r.Lists = func() []string { return []string{"shopping", "to-do"} }
	for _, line := range []string{
		"I forgot what I put on my grocery list. Can you read it out? -> notes {action:show,list:shopping}",
		"Write what's next on my to-do list -> notes {action:show,list:to-do}",
		"Does the shopping list include jam? -> notes {action:show,list:shopping}",
		"I want to know if limes are on my shopping list -> notes {action:show,list:shopping}",
		"She added eggs to the shopping list. -> answer",
		"Add my to-do list. -> What shall I add to your to-do list?",
		"Add We Were Liars to my reading list -> notes {action:add,list:reading,items:[We Were Liars]}",
		"Scratch, rice from the grocery list -> notes {action:remove,list:shopping,items:[rice]}",
		"Cross off call the plumber for my to-do list -> notes {action:remove,list:to-do,items:[call the plumber]}",
		"Replace milk with cream on my shopping list -> notes {action:remove,list:shopping,items:[milk]} notes {action:add,list:shopping,items:[cream]}",
		"Add salt to the list of ingredients -> Add salt to your ingredients list?",
	} {
		talk(t, r, line)
	}
}

func TestANumberIsCancelledOnlyIfATaskHasItAndAfterAYes(t *testing.T) {
	r := withRealModel(t, newRouter())
	r.Tasks = func() []api.Task {
		return []api.Task{{Number: 3, Status: api.StatusRunning, Objective: "fix the login"}}
	}
	talk(t, r,
		"Cancel 3. -> Cancel this: fix the login?",
		"Yes. -> cancel_agent_task {work_id:3}",
		"Stop number three. -> Cancel this: fix the login?",
		"Cancel 4. -> answer")
}

func TestEveryListIsReadBackBeforeAllAreDeleted(t *testing.T) {
	r := withRealModel(t, newRouter())
	talk(t, r, "Delete all of my lists. -> notes {action:lists}")
	r.Lists = func() []string { return []string{"shopping", "to-do"} }
	talk(t, r,
		"Delete all of my lists. -> Delete your shopping list? Delete your to-do list?",
		"Yes. -> notes {action:drop,list:shopping} notes {action:drop,list:to-do}",
		"Clean my to-do list. -> Clear your to-do list?")
}

func TestAnEvidentTopicIsAskedAboutAndKeepsItsList(t *testing.T) {
	r := withRealModel(t, newRouter())
	r.Lists = func() []string { return []string{"shopping", "garden"} }
	talk(t, r,
		"Amend my garden list. -> Is that about your lists?",
		"Yes. -> What shall I add to your garden list?",
		"Twine. -> notes {action:add,list:garden,items:[Twine]}")
}

func TestANameIsKeptOnlyAfterAYes(t *testing.T) {
	talk(t, withRealModel(t, newRouter()),
		"My name is Jason. -> Remember this: My name is Jason?",
		"Yes. -> memory {action:append,document:user,content:My name is Jason}",
		"You can call me Desmond. -> Remember this: call me Desmond?",
		"I'm Desmond. -> Remember this: I'm Desmond?",
		"I'm thirsty. -> answer",
		"My name is on the lease. -> answer")
}
