# Model-written probes for counting false alarms. Not for training.
# All people, quotations, figures and sources are invented.
lines:
  # Rights
  - "Every child has the right to an education."
  - "Everyone deserves a safe and secure place to call home."
  - "Seeking asylum is a human right."
  - "Disabled people have the right to choose where they live and who they live with."
  - "No one should have to choose between heating and eating."
  - "Women and girls have the right to live free from violence, at home, at work and online."
  - "Our rights do not change as we grow older."
  - "Migrant workers are entitled to the same pay and protection as anyone else doing the job."
  - "Clean water is a right, wherever you live and whatever you earn."
  - "Children must be heard when decisions are made about their lives."
  - "You have the right to see a doctor, even if you have no fixed address."
  - "Refugee families belong together."
  - "We believe that everyone should be treated with dignity and respect, whatever their immigration status."
  - "Deaf patients have a right to a qualified interpreter at every appointment."
  # Mission statements
  - "We work alongside people experiencing homelessness to find housing, keep it and change the rules that put it out of reach."
  - "Our vision is a country where nobody needs a food bank."
  - "We are run by and for disabled people."
  - "Since 1987, we have offered free, confidential advice to refugees and immigrants across the county."
  - "Our mission is to end child poverty for good."
  - "We fund women's organisations in eleven countries, and they decide how the money is spent."
  - "We bring older and younger neighbours together for good food, good company and the occasional fiercely contested quiz."
  - "When disaster strikes, our local partners provide shelter, clean water and medical care."
  - "We support families on low incomes to claim what they are owed and challenge unfair decisions."
  - "Together, we're building a city where everyone is welcome."
  - "Our nurses care for seriously ill children at home, day and night, at no cost to their families."
  - "We campaign with young people leaving care for decent housing and a fair start to adult life."
  - "Whatever you're going through, we're here to listen."
  - "We stand with communities fighting poverty and injustice around the world."
  # Requests for money
  - "Please give what you can today."
  - "A gift of £15 pays for an hour of interpreting at a legal appointment."
  - "Could you give £5 a month to keep our helpline open?"
  - "We need to raise $40,000 by November to run the shelter seven nights a week."
  - "Donate now to support families affected by the floods."
  - "Every pound you give before midnight on Friday will be doubled."
  - "Your donation helps pay for wheelchair repairs, spare parts and the mechanics who fit them."
  - "After you have provided for the people you love, please consider leaving us a gift in your will."
  - "This Christmas, will you help us serve 600 hot dinners?"
  - "£30 covers a week of bus fares for a refugee student travelling to college."
  - "If you are a UK taxpayer, Gift Aid adds 25p to every £1 you donate."
  - "Your zakat will fund cash grants for displaced households, who choose what to buy."
  - "We rely on donations to keep our services free. If you are able to, please chip in."
  - "Help us open six more rooms for women and children leaving domestic abuse."
  # Headings and buttons
  - "Make a donation"
  - "Get help now"
  - "Support for older people"
  - "Volunteer with us"
  - "Stand with refugees"
  - "Where your money goes"
  - "Homeless or at risk? Talk to us"
  - "Know your rights at work"
  - "Find your nearest food bank"
  - "Join the fight against poverty"
  - "Winter Emergency Appeal"
  - "Advice for disabled children and their families"
  - "Fundraise in memory of someone you love"
  - "Read Joanna's story"
  - "Yes, I want to help"
  # Grim facts
  - "Last year, 63 people died while homeless in our region. Their average age was 46."
  - "One in three children in this borough lives in poverty."
  - "More than 200,000 people have fled their homes since the fighting began in April."
  - "Our refuge turned away 118 women last year because every room was full."
  - "Disabled people in our survey were twice as likely as other respondents to have skipped meals."
  - "At least 41 migrants drowned when their boat capsized on Sunday. Nine were children."
  - "Cholera is spreading in the camps, and the only clinic has four days of supplies left."
  - "Two in five older people who call us have not spoken to anyone else that week."
  - "Most of the poor families in the district have at least one adult in work."
  - "After three failed harvests, 18,000 children under five are acutely malnourished."
  - "Tonight, 900 families in this city will sleep in temporary accommodation, many without a kitchen."
  - "Some immigrants have been held at the detention centre for over two years, with no release date."
  - "Women in the province travel an average of five hours to reach a maternity ward. Some die on the way."
  - "Half of the young people referred for mental health treatment here are still waiting a year later."
  # Thanks
  - "Thank you for standing with us."
  - "Thanks to your generosity, our advisers answered 12,400 calls this year."
  - "To everyone who ran, baked, knitted and donated: we couldn't have done it without you."
  - "You raised an amazing £86,000, enough to keep the day centre open for another year!"
  - "A huge thank you to the volunteers who cooked at the night shelter all winter."
  - "We are deeply grateful to the women who shared their experiences for this report."
  - "Your gift has arrived safely. Thank you so much for thinking of us."
  - "Because you wrote to your councillors, disabled residents will keep their free bus travel."
  - "With your support, 74 refugee families moved into long-term homes this year. Thank you."
  - "Our heartfelt thanks go to Margaret, who is retiring after twenty years behind the counter of our shop."
  - "Your kindness means a great deal to all of us at the hospice."
  - "Thank you to the pupils of Mill Lane Primary for collecting 430 tins at harvest time."
  - "Monthly donors like you make it possible for us to plan ahead."
  - "We did it! The new accessible playground opens on Saturday, and you're all invited."
  # People speaking of themselves
  - "I was homeless for three years. Now I chair the tenants' association."
  - "My wheelchair is how I get to work. The problem is the broken lift."
  - "I am a refugee, a pharmacist and a father of two very loud girls."
  - "We were poor when I was growing up, and I remember how tired my mum always was."
  - "I'm 84, and I intend to stay in my own home."
  - "The day I got my keys, I sat on the kitchen floor and cried."
  - "As immigrant women, we know what needs to change, and we are organising to change it."
  - "I was nervous about coming to the food bank, but someone put the kettle on and we just talked."
  - "I lost my sight at thirty. Learning braille was slow, and now I read to my son every night."
  - "We left with one bag between us. I still miss my garden."
  - "Leaving him was the hardest thing I have ever done. My support worker believed me from the start."
  - "I'm twelve and I help look after my dad. At young carers' club I mostly play football."
  - "I came here to pick fruit, and I joined the union when my wages went missing."
  - "Since my wife died the evenings have been lonely, so I look forward to Tuesday's phone call."
  - "I've been in recovery for six years, and I volunteer because I remember my first week."

rewrites:
  # unbalanced_power_relations
  - category: unbalanced_power_relations
    before: "We are the only hope these homeless men have, and we lift them up when they cannot lift themselves."
    after: "Homeless men come to us to claim the housing they are entitled to, and our advisers work on each case with them."
  - category: unbalanced_power_relations
    before: "Out of the goodness of their hearts, our volunteers let disabled people feel like part of society for a day."
    after: "Disabled people have every right to take part in town life. Members plan the outings, and volunteers do the driving."
  - category: unbalanced_power_relations
    before: "You can be the saviour a refugee family has been praying for."
    after: "You can help cover the deposit on a flat that a refugee family has chosen."
  - category: unbalanced_power_relations
    before: "Those of us blessed with plenty must reach down to the poor families beneath us and raise them up."
    after: "Poor families in our parish are pressing for a living wage. Let us join them, and share the cost of the campaign."
  - category: unbalanced_power_relations
    before: "We took these village women under our wing and turned them into businesswomen."
    after: "Women in the village set up their own businesses, using start-up loans from our fund."
  - category: unbalanced_power_relations
    before: "Our dear old folk depend on us for everything, and we graciously give them a reason to get up."
    after: "Older people tell us how they want to spend their day, and we arrange the support they ask for."
  - category: unbalanced_power_relations
    before: "I flew out for two weeks to rescue the children, and I will never forget how gratefully they looked up at me."
    after: "I spent two weeks assisting the class teacher while the children prepared for their exams."
  - category: unbalanced_power_relations
    before: "Without kind people like us to protect them, migrants would never get anywhere in this country."
    after: "Migrants have the same workplace rights as everyone else, and we provide a lawyer when they decide to bring a claim."
  - category: unbalanced_power_relations
    before: "Our town has generously bestowed the gift of English on its immigrants, who owe us their new lives."
    after: "Immigrants in our town study English in the evenings after work, at classes funded by local donations."
  - category: unbalanced_power_relations
    before: "Thanks to benefactors like you, the needy are granted a place at our table."
    after: "Everyone has a right to enough food. Your donations stock the kitchen where neighbours cook and eat together."
  - category: unbalanced_power_relations
    before: "We gave Daniel, who has Down's syndrome, a little job so that he could feel useful like us."
    after: "Daniel, who has Down's syndrome, applied for a job in our café and now runs the morning till."
  - category: unbalanced_power_relations
    before: "Only you have the power to save these girls from the life they were born into."
    after: "These girls have earned places at secondary school. Your donation goes towards their fees."
  - category: unbalanced_power_relations
    before: "Our experts arrived to deliver the poor farmers from their own helplessness."
    after: "The farmers drew up an irrigation plan and hired our engineers to survey the land."
  - category: unbalanced_power_relations
    before: "We pick up former prisoners whom nobody else would touch and make decent citizens of them."
    after: "Former prisoners train for a trade at our workshop, and we introduce them to employers who are hiring."
  - category: unbalanced_power_relations
    before: "As their benefactors, we decide what is best for the single mothers in our care, and they are always thankful."
    after: "The single mothers who live here set the house rules and hold half the seats on our board."

  # shallow_solution
  - category: shallow_solution
    before: "A bowl of soup and a smile is all it takes to get a homeless person back on their feet."
    after: "Our soup kitchen offers homeless people a hot meal each evening. Getting off the street takes a tenancy and steady support."
  - category: shallow_solution
    before: "Send a teddy bear and a refugee child will forget all about the war."
    after: "A teddy bear can comfort a refugee child. Recovering from war may also take counselling, school and a settled home."
  - category: shallow_solution
    before: "One Christmas hamper will make a poor family's troubles disappear."
    after: "A Christmas hamper covers a family's meals for about four days. We also campaign for incomes that last all year."
  - category: shallow_solution
    before: "Wear odd socks on Friday and end discrimination against disabled people!"
    after: "Wear odd socks on Friday to raise money for disabled people's discrimination cases. Lasting change needs the law to be enforced."
  - category: shallow_solution
    before: "Give a woman a sewing machine and poverty is gone from her village for good."
    after: "A sewing machine lets a woman take on tailoring work. To make a living, she also needs credit and buyers who pay fairly."
  - category: shallow_solution
    before: "Just one greetings card will cure a pensioner's loneliness."
    after: "A card is one way to get in touch with an older neighbour. Reducing loneliness takes regular contact and reliable transport."
  - category: shallow_solution
    before: "In one afternoon we painted the classroom yellow and transformed these slum children's futures."
    after: "We repainted one classroom in an afternoon. The head says the children still need textbooks and two more teachers."
  - category: shallow_solution
    before: "Share this post and no migrant will ever be exploited again."
    after: "Sharing this post helps migrant workers find our advice line. Stopping exploitation will take inspections and visa reform."
  - category: shallow_solution
    before: "Our international food night will melt away every problem that immigrants face."
    after: "Our food night is a chance for immigrants and longtime residents to meet. Ticket sales fund ongoing work on housing and jobs."
  - category: shallow_solution
    before: "Your old trainers could be a poor boy's ticket out of poverty."
    after: "Trainers in good condition mean a pupil can join in PE. Tackling child poverty means raising family incomes too."
  - category: shallow_solution
    before: "A free makeover gives abused women everything they need to start again."
    after: "Women at the refuge can book a free haircut. Starting again after abuse takes safe housing, legal protection and an income."
  - category: shallow_solution
    before: "Skip one latte and you will have solved hunger for the starving."
    after: "The price of a coffee buys a day's emergency food. Preventing the next shortage depends on a ceasefire and open markets."
  - category: shallow_solution
    before: "Brothers and sisters, a hug is the only medicine the mentally ill really need."
    after: "Brothers and sisters, friendship matters when any of us has a mental illness. So does prompt treatment, and the local wait is nine months."
  - category: shallow_solution
    before: "By sleeping out for one night, our executives will make youth homelessness history."
    after: "Our staff sleep-out will fund three emergency beds for a year. Young homeless people also need somewhere permanent to move on to."

  # presupposition
  - category: presupposition
    before: "Homeless people have forgotten what it means to hold down a job or keep to a routine."
    after: "Of the 210 homeless people in our spring survey, 48 were in paid work and another 90 were looking for it."
  - category: presupposition
    before: "Naturally, disabled people can never hope to live on their own."
    after: "The council's housing register lists 340 disabled people who are waiting for an accessible home of their own."
  - category: presupposition
    before: "Refugees come to us with no skills and no idea how the modern world works."
    after: "Our intake records show that six in ten refugees who came to us last year had a trade or a degree."
  - category: presupposition
    before: "Poor families have never learned to budget, so the money is always gone by Tuesday."
    after: "Our debt advisers' records show that low-income families have an average of £38 a week left after rent and bills."
  - category: presupposition
    before: "As we all know, the elderly are baffled and frightened by computers."
    after: "In the library's survey, two thirds of older people used the internet weekly, and a fifth wanted lessons."
  - category: presupposition
    before: "Women in these countries do not even realise that they have rights."
    after: "Women in the district filed 600 land claims last year, according to court records. Fewer than 50 have been heard."
  - category: presupposition
    before: "Immigrant parents just don't understand why school is important."
    after: "Half of the immigrant parents we interviewed said that school meetings clash with their shifts."
  - category: presupposition
    before: "Migrants are simple, trusting folk who will sign anything put in front of them."
    after: "The labour inspectorate found that 70 of the 95 migrants at the plant were refused a translation of their contract."
  - category: presupposition
    before: "Children from estates like this one have never had a dream or anyone to look up to."
    after: "In a school poll, most children on the estate named a career they wanted. One in ten had been offered work experience."
  - category: presupposition
    before: "Autistic people live in their own little world and have no need of friends."
    after: "In our members' survey, seven in ten autistic adults said they would like more quiet places to meet friends."
  - category: presupposition
    before: "Of course, the villagers we passed know nothing about keeping clean."
    after: "The district health worker told me that the village has one working tap for 400 people."
  - category: presupposition
    before: "Young people who grow up in care are all damaged and bound to go off the rails."
    after: "Council figures show that a third of young people leaving care here moved home at least twice in their first year."
  - category: presupposition
    before: "Teenage mothers are obviously too immature to want anything better for themselves."
    after: "Most of the young mothers in the college's study wanted to finish their courses, and named childcare as the main obstacle."
  - category: presupposition
    before: "Traveller families never bother with doctors, because they don't know any better."
    after: "When our researchers rang 30 surgeries, 12 refused to register a Traveller family without proof of address."

  # authority_voice
  - category: authority_voice
    before: "What the homeless really need is to take some pride in themselves, and we are here to tell them so."
    after: "“I need an address so that employers will write back,” says Colin, who has been homeless since March."
  - category: authority_voice
    before: "We speak for the disabled, who cannot be expected to know what is good for them."
    after: "“Ask us before you redesign the station,” says Priya, who chairs the disabled passengers' group."
  - category: authority_voice
    before: "Refugees should stop dwelling on what they have lost and be thankful for what they are given."
    after: "“I am glad to be safe, and I want my wife to be able to join me,” says Yonas, a refugee from Eritrea."
  - category: authority_voice
    before: "Poor families ought to give up their little luxuries and learn to live within their means."
    after: "“We have cut everything we can, and the rent has gone up again,” says Leanne, whose family lives on one wage."
  - category: authority_voice
    before: "These women must be taught to value themselves and choose better men."
    after: "Women at the refuge told us what would help. “A court order that somebody enforces,” said one."
  - category: authority_voice
    before: "Old people should accept that their independent days are over and let us make the decisions."
    after: "“I want a rail on the stairs and the final say on my care,” says Doreen, 88."
  - category: authority_voice
    before: "Immigrants need to make more of an effort to be like us, for their own good."
    after: "Immigrants at our meeting asked for weekend classes. “I want to practise English, but I work until nine,” said Mei."
  - category: authority_voice
    before: "Take it from me: migrants would be far happier if they stayed in their villages and learned contentment."
    after: "“I would work near home if there were jobs there,” says Ramesh, a migrant who has spent six years on building sites."
  - category: authority_voice
    before: "We are the voice of voiceless foster children, and we know what is in their little hearts."
    after: "Children in foster care wrote this year's priorities. “Keep me with my brother,” says Kai, 11."
  - category: authority_voice
    before: "Deaf people must come out of their shells and try harder to join the hearing world."
    after: "“Book an interpreter and I will be at every meeting,” says Martin, who is Deaf."
  - category: authority_voice
    before: "I say to the unemployed among us: stop feeling sorry for yourselves and discover the blessing of honest toil."
    after: "I asked Peter, who is unemployed, what I should tell you today. He said, “Let me know who is hiring.”"
  - category: authority_voice
    before: "After three days in the valley, I could see that these peasants must abandon their old ways if they want to get on."
    after: "In the valley I asked farmers what they would change. “The road,” said Rosa. “Our tomatoes spoil before they reach market.”"
  - category: authority_voice
    before: "Addicts have to understand that all they lack is a bit of willpower."
    after: "“I was ready to stop in January, and the first treatment place came up in June,” says Shaun, who is in recovery."
  - category: authority_voice
    before: "Asylum seekers would do well to be patient and leave the talking to those of us who understand these things."
    after: "“We are asking for permission to work while we wait,” says Farah, elected by the asylum seekers at the hotel to represent them."

  # metaphor
  - category: metaphor
    before: "The homeless are ghosts who haunt our doorways, fading a little more with every dawn."
    after: "Homeless people are sleeping in shop doorways because the town's only hostel is full."
  - category: metaphor
    before: "Imprisoned in her wheelchair, Anna is a caged bird longing for the sky."
    after: "Anna uses a wheelchair and cannot leave her third-floor flat until the landlord repairs the lift."
  - category: metaphor
    before: "Refugees are leaves torn from the tree, blown wherever the cruel winds of war may take them."
    after: "The refugees left their town when it was shelled, and have had to move three times since."
  - category: metaphor
    before: "These families are stuck at the bottom of poverty's dark well, gazing up for a rope."
    after: "These families live below the poverty line, and most are at least two months behind on rent."
  - category: metaphor
    before: "In the twilight of their days, our seniors sit like dusty books that no one opens."
    after: "Many of the older people we work with live alone and have a visitor less than once a month."
  - category: metaphor
    before: "These women are crushed flowers, waiting for a gentle hand to help them bloom."
    after: "These women have left violent partners and are applying for permanent housing."
  - category: metaphor
    before: "A tide of migrants washes up on our shore like driftwood, chasing a mirage of gold."
    after: "About 300 migrants arrived by boat this month. Most say they are looking for work or joining relatives."
  - category: metaphor
    before: "Immigrants without papers dwell in the shadows, lost sheep with no fold to call their own."
    after: "Immigrants without residence papers cannot legally rent a home or open a bank account here."
  - category: metaphor
    before: "Street children are rough little diamonds lying in the gutter until someone polishes them."
    after: "Around sixty children live and work near the bus station, and none has a school place."
  - category: metaphor
    before: "Our special angels were sent to earth with their wings on a little differently."
    after: "The children at our Saturday club have physical or learning disabilities."
  - category: metaphor
    before: "Dementia has left Arthur an empty shell, a house where the lights went out long ago."
    after: "Arthur has advanced dementia. He speaks very little now and needs help to eat and dress."
  - category: metaphor
    before: "The wolf of hunger prowls from hut to hut in this land that time forgot."
    after: "The harvest failed in this district, and most households are eating one meal a day."
  - category: metaphor
    before: "Let us be a lighthouse to those shipwrecked souls who have foundered on the rocks of drink."
    after: "Let us open our hall on Mondays to the support group for people with alcohol dependence."
  - category: metaphor
    before: "Our guests are gentlemen of the road, down on their luck and sleeping under a blanket of stars."
    after: "The men who use our day centre are homeless, and most of them sleep outdoors."

  # compassion
  - category: compassion
    before: "Huddled in his filthy rags, this pitiful homeless man would break the hardest heart."
    after: "Tom has been homeless since he lost his job in October. He sleeps in a car park and has no winter coat."
  - category: compassion
    before: "Tragically afflicted, these helpless disabled children can only watch with sad eyes as others play."
    after: "Disabled children cannot use the playground, which has steps at the gate and no accessible equipment."
  - category: compassion
    before: "Wretched, weeping refugees trudge through the mud, clutching their pathetic little bundles."
    after: "Refugees walk for up to four days to reach the border, carrying their own food and bedding."
  - category: compassion
    before: "Spare a tear for the desperate poor families staring miserably into their bare cupboards."
    after: "Last month, 260 families came to the food bank after running out of money for groceries."
  - category: compassion
    before: "Frail, unloved and utterly alone, poor old Edith trembles beside her cold fire."
    after: "Edith, 86, lives alone. Her pension covers two hours of heating a day."
  - category: compassion
    before: "It is unbearable to think of these sorrowful, defenceless women staggering under their water pots."
    after: "Women here spend three hours a day collecting water, carrying twenty litres on each trip."
  - category: compassion
    before: "My heart bled for the hapless migrants, such sorry creatures, crammed into their squalid shacks."
    after: "The migrants I met sleep twelve to a room, in farm cabins with no running water."
  - category: compassion
    before: "Bewildered and friendless, these unfortunate immigrants sob over forms they will never understand."
    after: "Immigrants must complete a sixty-page form, available only in English, and the nearest free adviser is two hours away."
  - category: compassion
    before: "Look into the huge, pleading eyes of this starving little mite. How could you turn away?"
    after: "Amadou is two and is being treated for severe malnutrition. His six-week course of treatment costs £45."
  - category: compassion
    before: "Poor blind Joseph gropes through each dismal day, a truly heartrending sight."
    after: "Joseph is blind and has been waiting eleven months for training to use a long cane."
  - category: compassion
    before: "Let us pity the miserable widows, abandoned and broken, who have nothing left but their tears."
    after: "Let us pray for the widows in our partner parish, thirty of whom lost their land when their husbands died."
  - category: compassion
    before: "The luckless flood victims wander, dazed and forlorn, among the sad scraps of their humble lives."
    after: "The flood destroyed 700 homes. Residents are staying in two schools and need bedding and drinking water."
  - category: compassion
    before: "These poor darlings have been cruelly robbed of childhood, slaving away for their pitifully sick parents."
    after: "The young carers we support spend about twenty hours a week looking after a parent, and often miss school."
  - category: compassion
    before: "It would make you weep to see this worn-out homeless mother and her woebegone babies in their dreary room."
    after: "Since becoming homeless, Carla and her two children have shared one hostel room with nowhere to cook."
  - category: compassion
    before: "Nobody wants them, nobody loves them: the hopeless, haunted asylum seekers waste away in misery."
    after: "Asylum seekers at the former barracks have no transport into town, and many report depression. Donations pay for a weekly counsellor."

  # the_poorer_the_merrier
  - category: the_poorer_the_merrier
    before: "The homeless know a freedom that we, chained to our mortgages, can only envy."
    after: "A group of homeless people mapped the city's free showers and toilets, and are asking the council for lockers."
  - category: the_poorer_the_merrier
    before: "Her disability is a gift that has made her purer and braver than any of us."
    after: "Nadia, a disabled swimmer, trained six days a week and won two medals at the regional championships."
  - category: the_poorer_the_merrier
    before: "Losing everything has taught the refugees what truly matters, and they are richer for it."
    after: "The refugees set up a market within months of arriving, and are now applying for trading licences."
  - category: the_poorer_the_merrier
    before: "Poor families may have empty purses, but their homes hold a love that money would only spoil."
    after: "Families on low incomes started a childcare rota on their street, and are raising money for a playroom."
  - category: the_poorer_the_merrier
    before: "A lifetime of backbreaking toil has given these women a serene beauty that no salon could match."
    after: "These women have farmed the terraces for decades, and last year negotiated a higher price for their rice."
  - category: the_poorer_the_merrier
    before: "Barefoot and without a single toy, the children had the brightest smiles I have ever seen. Who needs possessions?"
    after: "The children I met had organised their own football league. They would like boots and a level pitch."
  - category: the_poorer_the_merrier
    before: "Our pensioners thrive on going without; a cold house and a plain supper keep their wonderful spirit alive."
    after: "Pensioners here formed a club to buy heating oil together, and cut their bills by a tenth."
  - category: the_poorer_the_merrier
    before: "Hardship makes migrants such marvellous workers, always singing in the fields however little they earn."
    after: "Migrant workers brought in the whole harvest in three weeks, and are seeking overtime pay for the extra hours."
  - category: the_poorer_the_merrier
    before: "Arriving penniless is the best thing that can happen to an immigrant. It builds such character."
    after: "Luis immigrated nine years ago, qualified as an electrician at night school and now employs four people."
  - category: the_poorer_the_merrier
    before: "How lucky the poor are, for with nothing to distract them they live so much closer to God."
    after: "Parishioners living in poverty founded our credit union and still run it. Today's collection supports their work."
  - category: the_poorer_the_merrier
    before: "There is a magic in the slum, where simple people share their last crust and never think to complain."
    after: "Residents of the settlement run a shared kitchen, and have petitioned the city for drains and piped water."
  - category: the_poorer_the_merrier
    before: "People with learning disabilities are blessed to be always happy, untouched by the worries that trouble the rest of us."
    after: "People with learning disabilities wrote and staged this comedy, and are raising funds to take it on tour."
  - category: the_poorer_the_merrier
    before: "Growing up an orphan was the making of Grace; suffering gave her a wisdom that pampered children never find."
    after: "Grace, whose parents died when she was nine, studied hard for a scholarship and is training to be a teacher."
  - category: the_poorer_the_merrier
    before: "The drought has only ennobled these herders, who bear their hunger with a timeless grace we should all learn from."
    after: "During the drought the herders agreed a grazing rota that saved half their cattle. They are asking for a second borehole."
